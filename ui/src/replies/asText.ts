import type { Image, Link, Nodes, PhrasingContent, Root, RootContent } from "mdast";
import type { Data, Processor } from "unified";

/** These would be markup, or would vanish from the page. Unparsed, they stay as they were written. */
const UNPARSED = ["htmlFlow", "htmlText", "definition", "gfmFootnoteDefinition"];

/** A remark plugin that leaves nothing in a reply to load or follow, and shows the words that Markdown would hide. */
export function asText(this: Processor) {
  const data: Data & { micromarkExtensions?: object[] } = this.data();
  (data.micromarkExtensions ??= []).push({ disable: { null: UNPARSED } });
  return (root: Root, file: { toString: () => string }) => {
    rewriteChildren(root, file.toString());
    // Only the outermost blocks, because `auto` passes over descendants that have a direction of their own.
    for (const block of root.children) setAttributes(block, { dir: "auto" });
  };
}

function rewriteChildren(node: Nodes, source: string) {
  if (!("children" in node)) return;
  const parent: { children: RootContent[] } = node;
  parent.children = parent.children.flatMap((child) => rewrite(child, source));
}

function rewrite(node: RootContent, source: string): RootContent[] {
  rewriteChildren(node, source);
  const firstCharacters = node.position ? source.slice(node.position.start.offset, node.position.end.offset).slice(0, 12) : "";
  switch (node.type) {
    case "link":
      // A bare address is its own text.
      return firstCharacters.startsWith("[") ? [...node.children, address(node)] : node.children;
    case "image":
      return [{ type: "text", value: node.alt ? `Image: ${node.alt}` : "Image" }, address(node)];
    case "heading":
      // A reply's headings are no part of the screen's outline.
      return [{ type: "paragraph", children: [{ type: "strong", children: node.children }], data: { hProperties: { className: ["heading"] } } }];
    case "code":
      if (!node.lang) return [node];
      return [{ type: "paragraph", children: [{ type: "text", value: [node.lang, node.meta].join(" ").trim() }], data: { hProperties: { className: ["language"] } } }, node];
    case "listItem":
      // Markdown would count afresh, and so mend a chatbot's wrong numbers.
      setAttributes(node, { value: /^\d+/.exec(firstCharacters)?.[0] });
      return [node];
    case "table":
      // Cells beyond the header's would be dropped.
      node.align = Array.from({ length: Math.max(...node.children.map((row) => row.children.length)) }, (_, column) => node.align?.[column] ?? null);
      setAttributes(node, { tabIndex: 0 });
      return [node];
    default:
      return [node];
  }
}

function address({ url, title }: Link | Image): PhrasingContent {
  const value = ` (${title ? `${url} “${title}”` : url})`;
  return { type: "emphasis", children: [{ type: "text", value }], data: { hName: "span", hProperties: { className: ["address"] } } };
}

function setAttributes(node: RootContent, attributes: Record<string, string | number | undefined>) {
  node.data = { ...node.data, hProperties: { ...node.data?.hProperties, ...attributes } };
}
