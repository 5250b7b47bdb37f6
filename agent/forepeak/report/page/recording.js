// The recording that the report holds, and the situation at any instant of it. Times are UTC seconds.

import { reckoned, signedDeg } from "../radar/geo.js";
import { PRIORITIES } from "../radar/palette.js";

const TRAIL_S = 600;

class Track {
  constructor({ columns, until_s, ...identity }, origin_utc) {
    const [seconds, lat, lon, sog, cog, heading] = columns.map((steps) => {
      let sum = 0;
      return steps.map((step) => (sum += step));
    });
    const unlessUnknown = (value, scale) => (value < 0 ? null : value / scale);
    this.identity = identity;
    this.fixes = seconds.map((second, row) => ({
      fix_time: origin_utc + second,
      lat: lat[row] / 1e5,
      lon: lon[row] / 1e5,
      sog_kn: unlessUnknown(sog[row], 10),
      cog_deg: unlessUnknown(cog[row], 1),
      heading_deg: unlessUnknown(heading[row], 1),
    }));
    this.from = this.fixes[0].fix_time;
    this.to = Math.max(origin_utc + until_s, this.fixes.at(-1).fix_time);
    this.points = this.fixes.map((fix) => [fix.lat, fix.lon]);
  }

  /** Alerts are timed to the second, so a track is given one more at each end. */
  covers(time) {
    return time >= this.from - 1 && time <= this.to + 1;
  }

  #rowAt(time) {
    let [low, high] = [0, this.fixes.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.fixes[middle].fix_time <= time) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** The fix at an instant: between its neighbours, or reckoned on from the last. */
  at(time) {
    const row = this.#rowAt(time);
    const [fix, next] = [this.fixes[row], this.fixes[row + 1]];
    if (!next) return reckoned(fix, time);
    const share = Math.max(0, time - fix.fix_time) / (next.fix_time - fix.fix_time || 1);
    return {
      ...fix,
      lat: fix.lat + share * (next.lat - fix.lat),
      lon: signedDeg(fix.lon + share * signedDeg(next.lon - fix.lon)),
    };
  }

  vesselAt(time) {
    const trail = this.points.slice(this.#rowAt(time - TRAIL_S), this.#rowAt(time) + 1);
    return { ...this.identity, ...this.at(time), trail };
  }
}

/** An alert as it was when it became most pressing, with all the events of its life. */
function recordedAlert(records) {
  const events = records.map((record) => ({ ...record, at: Date.parse(record.time) / 1000 }));
  const worst = events.reduce((a, b) => (PRIORITIES.indexOf(b.priority) > PRIORITIES.indexOf(a.priority) ? b : a));
  const to = events.find((event) => event.event === "cleared")?.at ?? Infinity;
  return { ...worst, events, from: events[0].at, to };
}

export class Recording {
  static async unpack(base64) {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Recording(await new Response(json).json());
  }

  constructor({ tracks, alerts, ...header }) {
    Object.assign(this, header);
    const all = tracks.map((track) => new Track(track, header.origin_utc));
    this.ownTracks = all.filter((track) => track.identity.own);
    this.targetTracks = all.filter((track) => !track.identity.own);
    this.alerts = alerts.map(recordedAlert).sort((a, b) => a.at - b.at);
    const times = [...all.flatMap((track) => [track.from, track.to]), ...this.alerts.map((alert) => alert.from)];
    times.sort((a, b) => a - b);
    [this.from, this.to] = [times[0] ?? 0, times.at(-1) ?? 0];
  }

  tracksOf(mmsi) {
    return this.targetTracks.filter((track) => track.identity.mmsi === mmsi);
  }

  ownTrackAt(time) {
    return this.ownTracks.find((track) => track.covers(time));
  }

  /** Each alert has the priority that it had then. None flashes, since a review is not a watch. */
  situationAt(time) {
    const standing = this.alerts
      .filter((alert) => alert.from <= time && time <= alert.to)
      .map((alert) => ({ ...alert.events.findLast((event) => event.at <= time), acknowledged: true }));
    return {
      own: this.ownTrackAt(time)?.vesselAt(time) ?? null,
      targets: this.targetTracks.filter((track) => track.covers(time)).map((track) => track.vesselAt(time)),
      alerts: standing.sort((a, b) => PRIORITIES.indexOf(b.priority) - PRIORITIES.indexOf(a.priority)),
      zones: this.zones,
    };
  }
}
