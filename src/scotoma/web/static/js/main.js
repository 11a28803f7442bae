// Show the view that the address names, and show it again when its run changes.
//
// A view is a function of {query, signal, load}. It gives {title, node}, and may add `keys()` (shortcuts),
// `update(…)` to follow the address without being built anew, and `close()`.
import { follow, here } from "./address.js";
import { drawBar, drawPulse } from "./bar.js";
import { put } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { failure, working } from "./parts/states.js";
import { hideTip } from "./parts/tip.js";
import { ask, latest } from "./server.js";
import { causes } from "./views/causes.js";
import { compare } from "./views/compare.js";
import { differences } from "./views/differences.js";
import { explore } from "./views/explore.js";
import { item } from "./views/item.js";
import { overview } from "./views/overview.js";
import { runs } from "./views/runs.js";
import { selections } from "./views/selections.js";
import { tasks } from "./views/tasks.js";

const VIEWS = { "": runs, overview, tasks, explore, item, selections, compare, differences, causes };
const WATCHED = ["", "overview", "tasks", "explore", "item", "compare", "differences", "causes"];
const PULSE_MS = 2000;

const main = document.getElementById("view");
const nextSignal = latest();
let shown = {};
let version = null;
let lastState = null;

const refresh = () => show(true);

async function show(isRefresh = false) {
  const { view, query } = here();
  const signal = nextSignal();
  const stays = shown.view === view && shown.run === query.run;
  const replace = (next) => {
    shown.close?.();
    shown = next;
    put(main, next.node);
  };
  const load = async (path, asked) => {
    const onProgress = (progress) => stays || replace({ node: working(progress) });
    const answer = await ask(path, asked, { signal, onProgress });
    version = answer.version ?? version;
    return answer;
  };
  if (!isRefresh) hideTip();
  drawBar();
  main.setAttribute("aria-busy", !isRefresh);
  try {
    if (stays && shown.update) await shown.update({ query, signal, load, isRefresh, refresh });
    else {
      const opened = [...main.querySelectorAll("details[open] > summary")].map((each) => each.textContent);
      const next = await VIEWS[view]({ query, signal, load, refresh });
      signal.throwIfAborted();
      replace({ ...next, view, run: query.run });
      if (stays)
        main
          .querySelectorAll("summary")
          .forEach((each) => (each.parentNode.open ||= opened.includes(each.textContent)));
      document.title = [next.title, query.run, "scotoma"].filter(Boolean).join(" · ");
      if (!stays) {
        main.focus({ preventScroll: true });
        scrollTo(0, history.state?.scroll ?? 0);
      }
    }
  } catch (error) {
    if (signal.aborted) return;
    replace({ node: failure(error, show) });
  }
  main.setAttribute("aria-busy", false);
}

/** Drawing the view again would close an open menu, or end a drag. */
function isIdle() {
  const inUse = ["dialog[open]", "main:active", CSS.supports("selector(:open)") && "select:open"];
  return main.getAttribute("aria-busy") === "false" && !document.querySelector(inUse.filter(Boolean).join());
}

async function pulse() {
  const { view, query } = here();
  if (!document.hidden) {
    const state = await ask("pulse", { run: view && query.run, other: query.with }).catch(() => null);
    const isCurrent = here().query.run === query.run && here().view === view;
    if (isCurrent) drawPulse(state);
    // A killed run changes nothing that is stored, and so keeps its version.
    const hasChanged = state?.version !== version || (view === "overview" && lastState && state?.state !== lastState);
    if (isCurrent && isIdle()) lastState = state?.state;
    if (isCurrent && isIdle() && WATCHED.includes(view) && state?.version && hasChanged) {
      version = state.version;
      await show(true);
    }
  }
  setTimeout(pulse, PULSE_MS);
}

follow(() => show());
listenToKeys(() => shown.keys?.() ?? {});
show();
pulse();
