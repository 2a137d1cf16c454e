// One experiment as last read from the service, and the writes that change it.

import { pathOf, read, request } from "./api.js";
import { payloadTexts } from "./json.js";
import { toast } from "./widgets.js";

export class Experiment {
  report = null;
  /** Each arm's payload as text, by the arm's name. */
  payloads = new Map();
  history = [];
  timeline = { arms: [], spans: [] };
  #readsBegun = 0;
  #newestRead = 0;
  #changed;

  constructor(name, changed) {
    this.name = name;
    this.path = pathOf(name);
    this.#changed = changed;
  }

  async refresh() {
    const turn = ++this.#readsBegun;
    const [{ text }, timeline] = await Promise.all([request(this.path), read(`${this.path}/timeline`)]);
    const report = JSON.parse(text);
    const isRevised = report.etag !== this.report?.etag;
    const history = isRevised ? (await read(`${this.path}/history`)).history : this.history;
    if (turn < this.#newestRead) return; // overtaken by the read that followed a write
    this.#newestRead = turn;
    if (isRevised) {
      const texts = payloadTexts(text);
      this.payloads = new Map(report.arms.map((arm, at) => [arm.name, texts[at]]));
    }
    Object.assign(this, { report, timeline, history });
    this.#changed();
  }

  /** An update of one arm. The others go by name alone, which leaves them exactly as they are. */
  withArm(arm) {
    const others = this.report.arms.map(({ name }) => name).filter((name) => name !== arm.name);
    return { arms: [...others, arm] };
  }

  /**
   * Writes that are refused if the experiment has changed since now. The refusal says what changed,
   * so a second try goes ahead.
   */
  beginEdit() {
    let { etag } = this.report;
    const write = async (method, action, body) => {
      try {
        return await request(this.path + action, { method, body, etag });
      } catch (error) {
        if (error.status !== 412) throw error;
        await this.refresh();
        ({ etag } = this.report);
        const latest = this.history.at(-1).changes.join(" ");
        throw new Error(`Not done, because the experiment was changed meanwhile: ${latest} Try again to go ahead.`);
      }
    };
    const announce = async (message) => {
      // The write has succeeded. If this read fails, the next live update reports the outage.
      await this.refresh().catch(() => {});
      toast(message);
    };
    return {
      async update(body) {
        const { changes } = JSON.parse((await write("PUT", "", body)).text);
        await announce(changes.join(" ") || "Nothing was changed.");
      },
      reset: () => write("POST", "/reset").then(() => announce("The experiment starts again with no data.")),
      remove: () => write("DELETE", ""),
    };
  }
}
