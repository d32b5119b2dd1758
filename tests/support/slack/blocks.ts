// Block Kit's limits, from Slack's reference, written apart from the code that must keep to them.

const within = (text, most) => typeof text === "string" && text.length >= 1 && text.length <= most;
const isPlain = (object, most) => object?.type === "plain_text" && within(object.text, most);
const isText = (object, most) => ["plain_text", "mrkdwn"].includes(object?.type) && within(object.text, most);

const ELEMENTS = {
  button: ({ text, value, action_id }) => isPlain(text, 75) && within(value, 2000) && within(action_id, 255),
  plain_text_input: ({ max_length = 1 }) => max_length <= 3000,
  static_select: ({ options, initial_option }) =>
    options.length <= 100 &&
    options.every(({ text, value }) => isPlain(text, 75) && within(value, 150)) &&
    (!initial_option || options.some((option) => JSON.stringify(option) === JSON.stringify(initial_option))),
};

const isElement = (element) => ELEMENTS[element.type]?.(element);

const BLOCKS = {
  header: ({ text }) => isPlain(text, 150),
  section: ({ text }) => isText(text, 3000),
  context: ({ elements }) => elements.length <= 10 && elements.every((text) => isText(text, 3000)),
  actions: ({ elements }) => elements.length <= 25 && elements.every(isElement),
  input: ({ label, hint, element }) => isPlain(label, 2000) && (!hint || isPlain(hint, 2000)) && isElement(element),
};

/** The limit on all blocks together is not documented. Slack's users report it at about 12,000 characters. */
export function faultOfBlocks(blocks, most = 50) {
  if (blocks.length > most || !blocks.every((block) => BLOCKS[block.type]?.(block))) return "invalid_blocks";
  return JSON.stringify(blocks).length > 12_000 ? "msg_blocks_too_long" : undefined;
}

export function faultOfView({ title, submit, close, blocks, private_metadata = "" }) {
  const isValid =
    [title, submit ?? title, close ?? title].every((text) => isPlain(text, 24)) &&
    private_metadata.length <= 3000 &&
    (submit || blocks.every(({ type }) => type !== "input")) &&
    !faultOfBlocks(blocks, 100);
  return isValid ? undefined : "invalid_arguments";
}

/** All that a reader sees of some blocks, a line for each text. */
export const wordsIn = (blocks) =>
  blocks
    .flatMap((block) => [
      block.text,
      block.label,
      ...(block.elements ?? []).map((one) => (one.text.text ? one.text : one)),
    ])
    .flatMap((text) => text?.text ?? [])
    .join("\n");
