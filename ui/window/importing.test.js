import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { find } from "./desktop.js";
import { assertNowhere, goTo, scratchProfile } from "./steps.js";

const TABLE = `Nr;Wer;Was;Kanal
1;Ida;Is the blue helmet in stock? I am ida@example.org;web
1;Max;Yes, in every size.;web
2;Ida;자전거 체인이 끊어졌어요;app
2;Max;Bring it in today.;app
`;

test("a dropped table is mapped, redacted, imported and read, and dropping it again doubles nothing", async (t) => {
  const { home, launch } = scratchProfile(t);
  const path = join(scratchProfile(t).home, "chats.csv");
  writeFileSync(path, TABLE);
  const desktop = await launch();
  await goTo(desktop, "Review");
  await desktop.see("No runs yet");

  const dropAndMap = async () => {
    await desktop.drop([path]);
    await desktop.see("This cannot be imported yet", find.dialog);
    await desktop.choose("Each row holds", "One message");
    await desktop.choose("Who speaks", "Wer");
    await desktop.choose("What is said", "Was");
    await desktop.choose("The conversation’s id", "Nr");
    await desktop.choose("“Ida” is", "The user");
    await desktop.choose("“Max” is", "The chatbot");
    await desktop.see("2 conversations, 4 messages", find.dialog);
    await desktop.press("Redact personal details");
    await desktop.click(find.field("E-mail addresses"));
    await desktop.see("I am [EMAIL_1]", find.dialog);
  };
  await dropAndMap();
  await desktop.press("Import 2 conversations");
  await desktop.see("Replaced 1 e-mail address", find.dialog);
  await desktop.press("Open the run");
  await desktop.see("Yes, in every size.", find.region("Transcript"));
  await desktop.click('//summary[contains(., "From its file: kanal")]');
  await desktop.see("web", find.region("Transcript"));
  assertNowhere(home, "ida@example.org");

  await dropAndMap();
  await desktop.see("All of chats.csv is in run", find.dialog);
  await desktop.press("Open the run");
});
