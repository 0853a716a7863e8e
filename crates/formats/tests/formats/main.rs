mod exports;
mod fuzz;
mod import;
mod jsonl;
mod labels;
mod redaction;
mod tables;
