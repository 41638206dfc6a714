// Extracts the text of Pi's messages.

/** Joins the text blocks of a message's `content` with newlines. */
export function joinTextBlocks(content: string | readonly { type: string; text?: string }[]): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}
