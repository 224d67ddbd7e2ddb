// A page that edits itself at random: once as the pointer arrives, which is not the click's doing, and again on the click.
/* global board, go */
globalThis.start = (seed) => {
  const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const pick = (items) => items[below(items.length)];
  let names = 0;
  const word = () => `w${++names}`;
  const piece = () =>
    pick([
      () => `<span>${word()}</span> `,
      () => `<button>${word()}</button> `,
      () => `<a href=#>${word()}</a> `,
      () => `<input type=checkbox aria-label=${word()}> `,
    ])();
  const pieces = () => Array.from({ length: 1 + below(3) }, piece).join("");
  const block = () =>
    pick([
      () => `<p>${pieces()}</p>`,
      () => `<p>${pieces()}</p>`,
      () => `<h2>${pieces()}</h2>`,
      () => `<ul><li>${pieces()}</li><li>${pieces()}</li></ul>`,
      () => `<table><tr><td>${pieces()}</td><td>${pieces()}</td></tr></table>`,
    ])();
  const any = (selector) => pick([...board.querySelectorAll(selector)]);
  const [BLOCK, HOLDER, PIECE] = [":scope > *", "p,h2,li,td", "span,button,a,input"];
  const side = () => pick(["beforebegin", "afterend"]);
  const edits = [
    () => any(BLOCK)?.insertAdjacentHTML(side(), block()),
    () => board.insertAdjacentHTML("beforeend", block()),
    () => any(BLOCK)?.remove(),
    () => any(BLOCK)?.toggleAttribute("hidden"),
    () => board.insertBefore(...[any(BLOCK), any(BLOCK)].map((el, i, [first]) => (i && el === first ? null : el))),
    () => any(PIECE)?.insertAdjacentHTML(side(), piece()),
    () => any(PIECE)?.remove(),
    () => any(PIECE)?.after(document.createElement("br")),
    () => any("br")?.remove(),
    () => any(HOLDER)?.append(any(PIECE) ?? "", " "),
    () => any("span")?.append(" more"),
    () => any("button,input")?.toggleAttribute("disabled"),
    () => any("input")?.toggleAttribute("checked"),
    () => (board.innerHTML += ""),
  ];
  const edit = (most) => {
    for (let n = below(most + 1); n > 0; n--) (board.firstChild ? pick(edits) : edits[1])();
  };
  board.innerHTML = Array.from({ length: 6 }, block).join("");
  go.onpointermove = () => edit(1);
  go.onclick = () => edit(3);
};
