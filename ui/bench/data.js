// Generates judged conversations, and stores them with the command line.
import { execFileSync } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";

const MESSAGES = 10;
const VOCABULARY = 50_000;
const HUGE_REPLY_BYTES = 5_000_000;
const CRITERIA = ["The assistant answers the question.", "The assistant never promises a refund."];
/** Each criterion fails in one of this many conversations, and never in the first. */
const FAILS_EVERY = [7, 31];

const SYLLABLES = [..."bdfgklmnprstvz"].flatMap((consonant) => [..."aeiou"].map((vowel) => consonant + vowel));
const WORDS = Array.from({ length: VOCABULARY }, (_, rank) => spell(rank));
export const COMMONEST_WORD = WORDS[0];

/** Conversations count from 0, in the order of their list. */
export const caseName = (number) => `case ${number}`;
export const hugeAt = (size) => Math.floor(size / 2) + 1;

/** A data folder within `folder` that holds `size` conversations in so many `runs`. One that is there already is kept. */
export function dataFolder(commandLine, folder, size, runs) {
  const home = join(folder, `${size}-in-${runs}`);
  const [log, whole] = [`${home}.jsonl`, `${home}.whole`];
  const rehearsal = (...words) => execFileSync(commandLine, words, { env: { ...process.env, REHEARSAL_HOME: home }, stdio: ["ignore", "ignore", "pipe"] });
  if (!existsSync(whole)) {
    rmSync(home, { recursive: true, force: true });
    mkdirSync(home, { recursive: true });
    const chance = seeded(size);
    for (let run = 0; run < runs; run++) {
      const file = openSync(log, "w");
      for (let number = Math.floor((run * size) / runs); number < Math.floor(((run + 1) * size) / runs); number++) {
        writeSync(file, `${JSON.stringify(conversation(number, number === hugeAt(size), chance))}\n`);
      }
      closeSync(file);
      rehearsal("import", log);
    }
    rmSync(log);
    writeFileSync(whole, "");
  }
  // An older release's folder is upgraded here, and not in a timed launch.
  rehearsal("runs");
  return home;
}

function conversation(number, isHuge, chance) {
  // Each word is about as frequent as one over its rank, which is Zipf's law.
  const word = () => WORDS[Math.floor(VOCABULARY ** chance()) - 1];
  const words = (fewest, most) => Array.from({ length: fewest + Math.floor(chance() * (most - fewest + 1)) }, word).join(" ");
  // Every other reply is Markdown, which takes longer to show.
  const reply = (index) => (index % 4 === 1 ? `${words(15, 45)}.` : `**${words(2, 4)}** ${words(7, 20)}:\n\n- ${words(3, 10)}\n- ${words(3, 10)}`);
  const messages = Array.from({ length: MESSAGES }, (_, index) => (index % 2 ? { role: "assistant", content: reply(index) } : { role: "user", content: words(4, 20) }));
  while (isHuge && messages[1].content.length < HUGE_REPLY_BYTES) messages[1].content += `\n${words(15, 45)}.`;
  const judgments = CRITERIA.map((check, index) => ({ check, judge: "bench", outcome: (number + 1) % FAILS_EVERY[index] ? "pass" : "fail", reason: words(10, 25) }));
  return { id: `c${number}`, case: caseName(number), messages, judgments };
}

function spell(rank) {
  const rest = Math.floor(rank / SYLLABLES.length);
  return (rest > 0 ? spell(rest - 1) : "") + SYLLABLES[rank % SYLLABLES.length];
}

/** Park and Miller's generator, so that every machine gets the same text. */
function seeded(state) {
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}
