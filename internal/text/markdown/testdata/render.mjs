// Renders a JSON array of Markdown texts from standard input with each renderer.
import { readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";
import { marked } from "marked";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";

const withHTML = new MarkdownIt({ html: true, linkify: true });
const withoutHTML = new MarkdownIt({ linkify: true });
const options = { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] };
const pages = JSON.parse(readFileSync(0, "utf8")).map((text) => ({
  "markdown-it": withHTML.render(text),
  "markdown-it without HTML": withoutHTML.render(text),
  marked: marked.parse(text),
  micromark: micromark(text, options),
}));
process.stdout.write(JSON.stringify(pages));
