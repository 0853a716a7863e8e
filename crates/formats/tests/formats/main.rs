mod jsonl;
mod labels;
