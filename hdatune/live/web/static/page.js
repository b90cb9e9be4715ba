// The pages work without this. It only keeps those up to date that tell of the present.
const main = document.querySelector("main[data-refresh]");
let shown = main?.innerHTML;

async function refresh() {
  if (document.hidden || !main.dataset.refresh) return;
  try {
    const reply = await fetch(location.href, { signal: AbortSignal.timeout(10000) });
    if (reply.status === 401) return location.reload();
    if (!reply.ok) throw new Error(reply.statusText);
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("main");
    if (fresh.innerHTML !== shown) {
      const controls = () => [...main.querySelectorAll("a:not([tabindex]), button")];
      const focused = controls().indexOf(document.activeElement);
      shown = fresh.innerHTML;
      main.replaceChildren(...fresh.childNodes);
      main.dataset.refresh = fresh.dataset.refresh ?? "";
      controls()[focused]?.focus({ preventScroll: true });
    }
  } catch {
    // An old activity must not pass for the present one.
    if (shown === null) return;
    shown = null;
    const words = "hdatune does not answer, so what you see here may be out of date.";
    main.prepend(Object.assign(document.createElement("p"), { className: "note bad", role: "alert", textContent: words }));
  }
}

if (main) {
  setInterval(refresh, 1000 * main.dataset.refresh);
  document.addEventListener("visibilitychange", refresh);
}
