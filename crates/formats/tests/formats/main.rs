mod jsonl;
