// The address bar holds all that a view shows, so a view can be linked to and the back button works.

let onChange = () => {};

export const here = () => ({
  view: location.pathname.slice(1),
  query: Object.fromEntries(new URLSearchParams(location.search)),
});

export function search(query) {
  const pairs = Object.entries(query).flatMap(([key, value]) => [value].flat().map((each) => [key, each]));
  const text = new URLSearchParams(pairs.filter(([, value]) => value || value === 0)).toString();
  return text && `?${text}`;
}

/** The address of a view of the current run. */
export const to = (view, query = {}) => `/${view}${search({ run: here().query.run, ...query })}`;

/** The current address, with some of its parts changed. */
export const changed = (changes) => to(here().view, { ...here().query, ...changes });

export const pick = (query, test) => Object.fromEntries(Object.entries(query).filter(([key]) => test(key)));
export const conditionOf = (query) => pick(query, (key) => key === "probe" || key.startsWith("at."));
export const filtersOf = (query) =>
  pick(query, (key) => /^(run|probe|(at|is|has|min|max)\..*|show|sort|task|q|error|lost|invented)$/.test(key));

/** All that says which items Explore shows, and how. An item's address keeps it, so that a reload can too. */
export const shownBy = (query) => ({
  ...filtersOf(query),
  ...pick(query, (key) => /^(selection|picked|slice|like|layout)$/.test(key)),
});

export function go(address, { replace = false } = {}) {
  if (replace || address === location.pathname + location.search)
    history.replaceState(history.state, "", address);
  else {
    history.replaceState({ scroll: scrollY }, "");
    history.pushState(null, "", address);
  }
  onChange();
}

export function follow(listener) {
  // The server has put the token in a cookie, so it can stay out of bookmarks and links.
  const address = new URL(location);
  address.searchParams.delete("token");
  history.replaceState(history.state, "", address);
  onChange = listener;
  history.scrollRestoration = "manual";
  addEventListener("popstate", listener);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='/']:not([download], [target])");
    if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)
      return;
    event.preventDefault();
    go(link.getAttribute("href"), { replace: link.hasAttribute("data-replace") });
  });
}
