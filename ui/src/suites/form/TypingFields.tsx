import { TextsField } from "./ListField";
import { ValueField } from "./ValueField";

const LENGTHS = "A list of lengths, each as likely as any other.";
const SHARES = "A share from 0 to 1, or five of them: for messages of 1, 2–3, 4–6, 7–12 and more words.";

export function TypingFields() {
  return (
    <>
      <ValueField path={["typing", "opening_words"]} label="Words in a first message" hint={LENGTHS} example="[1, 8, 14]" optional />
      <ValueField path={["typing", "answer_words"]} label="Words in an answer" hint={LENGTHS} example="[1, 2, 5, 11]" optional />
      <ValueField path={["typing", "other_words"]} label="Words in any other message" hint={LENGTHS} example="[3, 7, 13]" optional />
      <ValueField path={["typing", "unpunctuated"]} label="Messages with no closing punctuation" hint={SHARES} example="0.5" optional />
      <ValueField path={["typing", "lower_case"]} label="Messages that begin in lower case" hint={SHARES} example="0.2" optional />
      <TextsField path={["typing", "samples"]} label="Real messages" hint="Every persona is shown these, and never copies them." noun="real message" example="where is my order" />
    </>
  );
}
