// Values as a navigator writes them. What is unknown shows as a dash, never as zero.

export const UNKNOWN = "–";
const known = (write) => (value) => (value == null ? UNKNOWN : write(value));

export const degrees = known((value) => `${String(Math.round(value) % 360).padStart(3, "0")}°`);
export const tenths = known((value) => value.toFixed(1));
export const miles = known((value) => value.toFixed(Math.abs(value) < 10 ? 2 : 1));
export const whole = known((value) => (Math.round(value) || 0).toLocaleString("en-GB")); // Never "-0".
export const roughly = known((value) => whole(Number(value.toPrecision(2))));
export const percent = known((share) => (share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`));
export const mmsiText = (mmsi) => String(mmsi).padStart(9, "0");
export const isoTime = (utc) => new Date(utc * 1000).toISOString();
export const clockTime = (iso) => iso.slice(11, 19);
export const words = (name) => name.replaceAll(/[_.]/g, " ");
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A line never breaks between a figure and its unit. */
export const unbroken = (text) => text.replaceAll(/(\d) (NM|kn|min|[msh])\b/g, "$1\u00a0$2");

export function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 3570 ? `${Math.round(seconds / 60)} min` : `${Number((seconds / 3600).toFixed(1))} h`;
}

function coordinate(value, digits, hemispheres) {
  const thousandths = Math.round(Math.abs(value) * 60000);
  const minutes = ((thousandths % 60000) / 1000).toFixed(3).padStart(6, "0");
  return `${String(Math.floor(thousandths / 60000)).padStart(digits, "0")}°${minutes}′${hemispheres[+(value < 0)]}`;
}

export const latitude = known((value) => coordinate(value, 2, "NS"));
export const longitude = known((value) => coordinate(value, 3, "EW"));

const UNITS = { nm: "NM", min: "min", kn: "kn", deg: "°", deg_min: "°/min", m: "m", s: "s", h: "h" };
const UNIT_SUFFIX = new RegExp(`^(.+?)_(${Object.keys(UNITS).join("|")})$`);
const INITIALS = /\b(t?cpa|sog|cog|mmsi|imo|gt|dwt)\b/g;

function evidenceValue(value) {
  if (typeof value === "number") return String(Number(value.toFixed(5)));
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(evidenceValue).join(", ");
  return typeof value === "object" ? JSON.stringify(value) : value;
}

/** The entries of an alert's evidence as [label, text] pairs. A key's last word is its unit, as in `cpa_nm`. */
export function evidenceRows(entries) {
  return entries
    .filter(([, value]) => value != null)
    .map(([key, value]) => {
      const [, name, unit] = UNIT_SUFFIX.exec(key) ?? [key, key];
      const label = capitalised(words(name).replace(INITIALS, (initials) => initials.toUpperCase()));
      return [label, `${evidenceValue(value)} ${UNITS[unit] ?? ""}`.trim().replace(" °", "°")];
    });
}
