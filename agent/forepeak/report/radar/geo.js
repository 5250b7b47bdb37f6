// Positions on the plot. Offsets are [east, north] in nautical miles.

export const RADIAN = Math.PI / 180;
export const NM_M = 1852;
export const MOVING_KN = 0.5;
const EQUATOR_RADIUS_NM = 6378137 / NM_M;
const ECCENTRICITY_SQUARED = 0.00669438;
export const LONGEST_RECKONING_S = 180;

export const signedDeg = (angle) => ((((angle + 180) % 360) + 360) % 360) - 180;

/** The daemon's projection: true in range and bearing from the origin, across 180 degrees and near the poles. */
export function projection(origin) {
  const sin0 = Math.sin(origin.lat * RADIAN);
  const cos0 = Math.cos(origin.lat * RADIAN);
  const flattening = 1 - ECCENTRICITY_SQUARED * sin0 * sin0;
  const eastRadius = EQUATOR_RADIUS_NM / Math.sqrt(flattening);
  const northRadius = (eastRadius * (1 - ECCENTRICITY_SQUARED)) / flattening;
  return (lat, lon) => {
    const turn = (lon - origin.lon) * RADIAN;
    const sin = Math.sin(lat * RADIAN);
    const cos = Math.cos(lat * RADIAN);
    const along = cos * Math.cos(turn);
    const east = cos * Math.sin(turn);
    const north = cos0 * sin - sin0 * along;
    const chord = Math.sqrt(east * east + north * north) + 1e-30;
    const stretch = Math.atan2(chord, sin0 * sin + cos0 * along) / chord;
    return [east * stretch * eastRadius, north * stretch * northRadius];
  };
}

export function rangeBearing(from, to) {
  const [east, north] = projection(from)(to.lat, to.lon);
  return { range_nm: Math.hypot(east, north), bearing_deg: (Math.atan2(east, north) / RADIAN + 360) % 360 };
}

export const hasKnownMotion = (vessel) =>
  vessel?.sog_kn != null && (vessel.cog_deg != null || vessel.sog_kn < MOVING_KN);

/** The offset that a vessel makes good in some minutes. */
export function run(vessel, minutes) {
  if (vessel?.sog_kn == null || vessel.cog_deg == null) return [0, 0];
  const distance = (vessel.sog_kn * minutes) / 60;
  return [distance * Math.sin(vessel.cog_deg * RADIAN), distance * Math.cos(vessel.cog_deg * RADIAN)];
}

/** The closest approach if both hold course and speed, for targets that the collision analyser does not list. */
export function closestApproach(own, vessel) {
  if (!hasKnownMotion(own) || !hasKnownMotion(vessel)) return null;
  const [east, north] = projection(own)(vessel.lat, vessel.lon);
  const [eastward, northward] = run(vessel, 1).map((distance, axis) => distance - run(own, 1)[axis]);
  const closing = Math.hypot(eastward, northward);
  if (closing * 60 < MOVING_KN) return null;
  const tcpa_min = -(east * eastward + north * northward) / closing ** 2;
  return { tcpa_min, cpa_nm: Math.abs(east * northward - north * eastward) / closing };
}

/** The vessel moved on from its last fix, so that all are drawn at one instant. */
export function reckoned(vessel, now) {
  const age_s = Math.max(0, now - vessel.fix_time);
  const [east, north] = run(vessel, Math.min(age_s, LONGEST_RECKONING_S) / 60);
  const lon = signedDeg(vessel.lon + east / 60 / Math.max(Math.cos(vessel.lat * RADIAN), 0.01));
  return { ...vessel, lat: vessel.lat + north / 60, lon, age_s };
}

/** The middle of the busiest half degree, since the mean of scattered traffic may be empty sea. */
export function trafficCentre(vessels) {
  const cells = new Map();
  let busiest = [];
  for (const vessel of vessels) {
    const key = `${Math.round(vessel.lat * 2)} ${Math.round(vessel.lon * 2)}`;
    const cell = cells.get(key) ?? cells.set(key, []).get(key);
    if (cell.push(vessel) > busiest.length) busiest = cell;
  }
  const mean = (axis) => busiest.reduce((sum, vessel) => sum + vessel[axis], 0) / busiest.length;
  return busiest.length ? { lat: mean("lat"), lon: mean("lon") } : null;
}
