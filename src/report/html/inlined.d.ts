/** A file bundled for the browser, as text. See scripts/browser-bundles.js. */
declare module "*?browser" {
  const text: string;
  export default text;
}
