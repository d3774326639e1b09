import { download, element } from "./dom";

/** After a trap the wasm is of no more use, but the editor still has the text. */
export function showCrash(message: string, text: string): void {
  if (document.querySelector(".crash")) return;
  const button = (className: string, label: string, onclick: () => void): HTMLElement =>
    Object.assign(element("button", className, label), { onclick });
  const startOver = (): void => {
    location.hash = "new";
    location.reload();
  };
  const panel = element(
    "main",
    "crash",
    element("h1", "", "Lockstep has stopped"),
    Object.assign(element("p", "refusal", message), { role: "alert" }),
    element("p", "", "Your text is below, and your saved documents are untouched."),
    Object.assign(element("textarea", ""), { value: text, readOnly: true, ariaLabel: "Your text" }),
    element(
      "div",
      "row",
      button("primary", "Download the text", () => download("rescued.flow", text)),
      button("", "Reload", () => location.reload()),
      button("", "Start with an empty page", startOver),
    ),
  );
  document.body.replaceChildren(panel);
}
