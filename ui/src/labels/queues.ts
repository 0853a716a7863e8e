import type { Chosen, Queue } from "../backend/types";
import type { Shortcut } from "../shortcuts";

export type QueueName = Extract<Queue, string>;

interface QueueWording {
  name: string;
  shortcut: Shortcut;
  about: string;
  /** Why it may never have held anything. */
  whyEmpty: string;
}

export const QUEUES: Record<QueueName, QueueWording> = {
  random: {
    name: "Random sample",
    shortcut: "queueRandom",
    about: "No verdict is shown, so your labels give a fair rate and can measure any judge. Stop whenever you like: what you have done is still a random sample.",
    whyEmpty: "A label says whether a conversation meets a criterion. Name one, and you can begin at once. No model is needed.",
  },
  uncertain: {
    name: "Least certain",
    shortcut: "queueUncertain",
    about: "The verdicts that the judge was least sure of, after any that it left to a person. These labels correct results and can teach a judge, but do not measure it.",
    whyEmpty: "Only a judge on this computer says how sure it is.",
  },
  disputed: {
    name: "Judges disagree",
    shortcut: "queueDisputed",
    about: "One judge passed these and another failed them. These labels correct results and can teach a judge, but do not measure it.",
    whyEmpty: "No two judges disagree. Judge the run again with another model for a second opinion.",
  },
  failed: {
    name: "Failures",
    shortcut: "queueFailed",
    about: "What the judge failed. These labels correct results, but do not measure the judge, and never reach the faults that it missed.",
    whyEmpty: "No judge has failed anything. A random sample shows whether there are failures.",
  },
};

export const SUGGESTED = {
  name: "Suggested",
  about: "What the judge that you just taught is least sure of. Label these, and teach it again. These labels do not measure a judge.",
};

export const QUEUE_NAMES = Object.keys(QUEUES) as QueueName[];

export const HOW_CHOSEN: Record<Chosen, string> = {
  supplied: "Came with the file. It measures the judge and does not move the outcome.",
  random: "Labelled blind, in the random sample. It can measure a judge.",
  uncertain: "Labelled among the least certain",
  disputed: "Labelled where judges disagree",
  failed: "Labelled among the failures",
  picked: "Picked by its reviewer, with any verdict in view",
};
