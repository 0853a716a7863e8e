use rehearsal_core::Message;
use rehearsal_formats::import::{Entry, Format};
use rehearsal_formats::{OutsideVerdict, Recording};
use serde_json::{Value, json};

use super::samples::{self, ANSWERED, ASKED};
use super::{entries, read, zipped};

fn one(file: &Value) -> Recording {
    let [recording] = read(file.to_string()).1.try_into().unwrap();
    recording
}

fn transcript(recording: &Recording) -> Vec<String> {
    let line = |message: &Message| {
        let calls = message.tool_calls.iter().map(|it| format!("{}{}", it.name, it.arguments));
        format!("{}: {}{}", message.role.as_str(), message.content, calls.collect::<String>())
    };
    recording.messages.iter().map(line).collect()
}

fn verdicts(file: &Value) -> Vec<String> {
    let line = |it: &OutsideVerdict| {
        let outcome = it.outcome.map_or("-", |outcome| outcome.as_str());
        format!("{} {} {outcome} {:?}", it.source, it.check, it.score)
    };
    one(file).verdicts.iter().map(line).collect()
}

#[test]
fn every_format_is_detected_and_tells_the_same_story() {
    let expected = [
        "user: Is the café open?",
        "assistant: hours{\"day\":1}",
        "tool: 9-18",
        "assistant: Until six.",
    ];
    for (format, file) in samples::with_tool() {
        assert_eq!(read(file.to_string()).0, format, "{file}");
        assert_eq!(transcript(&one(&file)), expected, "{file}");
    }
    for (format, file) in &samples::all()[samples::with_tool().len()..] {
        assert_eq!(read(file.to_string()).0, *format);
        assert_eq!(one(file).messages, [Message::user(ASKED), Message::assistant(ANSWERED)]);
    }
}

#[test]
fn outside_verdicts_keep_their_source_and_a_bare_score_has_no_outcome() {
    let cases: [(Value, &[&str]); 8] = [
        (samples::inspect(), &["inspect match pass Some(1.0)", "inspect f1 - Some(0.5)"]),
        (
            samples::promptfoo(),
            &["promptfoo is-short pass Some(1.0)", "promptfoo contains: seven fail Some(0.0)"],
        ),
        (samples::deepeval(), &["deepeval Bias pass Some(0.1)", "deepeval Bias (2) error None"]),
        (samples::tau_bench(), &["tau-bench reward fail Some(0.0)"]),
        (samples::autochain(), &["autochain is_agent_helpful - Some(5.0)"]),
        (samples::langfuse(), &["langfuse toxicity - Some(1.0)"]),
        (samples::langsmith(), &["langsmith helpful - Some(0.5)"]),
        (samples::rehearsal(), &["local:m It is kind. fail Some(0.0)"]),
    ];
    for (file, expected) in cases {
        assert_eq!(verdicts(&file), expected);
    }
}

#[test]
fn promptfoo_s_own_result_stands_and_a_failed_call_is_an_error() {
    let mut result = samples::promptfoo()["results"]["results"][0].take();
    result["gradingResult"]["pass"] = true.into();
    let by_threshold = verdicts(&result);
    assert_eq!(
        by_threshold[1..],
        ["promptfoo contains: seven - Some(0.0)", "promptfoo result pass Some(0.5)"]
    );
    (result["failureReason"], result["response"]) = (2.into(), Value::Null);
    assert_eq!(verdicts(&result), ["promptfoo result error None"]);
}

#[test]
fn cases_trials_and_metadata_are_kept_but_not_keys() {
    let place = |file: Value| one(&file).case.zip(one(&file).trial).unwrap();
    assert_eq!(place(samples::tau_bench()), ("task 3".to_owned(), 1));
    assert_eq!(place(samples::inspect()), ("7".to_owned(), 2));
    assert_eq!(place(samples::rehearsal()), ("hours / terse".to_owned(), 2));
    let metadata = |file: Value| Value::from(one(&file).metadata);
    assert_eq!(metadata(samples::inspect()), json!({ "target": "six", "task": "shop" }));
    assert_eq!(metadata(samples::langfuse()), json!({ "session_id": "s", "other_model_calls": 2 }));
    let logged = json!({
        "messages": samples::chat(), "metadata": { "shop": 4 }, "set": "a", "API-Key": "secret",
    });
    assert_eq!(metadata(logged), json!({ "shop": 4, "set": "a" }));
}

#[test]
fn a_question_inside_a_template_is_given_as_the_user_typed_it() {
    let prompt = format!("Context: 9-18. Question: {ASKED}");
    let recording = one(&json!({ "id": "t", "input": ASKED, "output": { "answer": ANSWERED },
        "observations": [{ "id": "o", "type": "GENERATION", "input": prompt, "output": ANSWERED }] }));
    assert_eq!(recording.messages, [Message::user(ASKED), Message::assistant(ANSWERED)]);
    assert_eq!(recording.metadata["prompt"], prompt);

    let by_id = one(&json!({ "id": "t", "input": { "args": ["user_17"] },
        "observations": [{ "id": "o", "type": "GENERATION", "input": ASKED, "output": ANSWERED }] }));
    assert_eq!(by_id.messages, recording.messages);
    assert_eq!(by_id.metadata["trace_input"], "user_17");
}

#[test]
fn history_that_a_trace_repeats_is_kept_once_and_words_that_a_user_repeats_twice() {
    let said = ["yes", "Sure?", "yes", "Done."];
    let history: Vec<_> = ["user", "assistant"].iter().cycle().zip(said).collect();
    let run = |end: usize| {
        let (inputs, outputs) =
            (json!({ "messages": history[..end] }), json!({ "text": said[end] }));
        json!({ "id": end, "trace_id": "t", "run_type": "llm", "start_time": end, "inputs": inputs, "outputs": outputs })
    };
    let expected = ["user: yes", "assistant: Sure?", "user: yes", "assistant: Done."];
    assert_eq!(transcript(&one(&json!([run(3), run(1)]))), expected);
}

#[test]
fn a_trace_that_records_only_some_of_its_calls_still_tells_the_story() {
    let chat = samples::chat();
    let ends_only =
        json!({ "id": "t", "bookmarked": false, "input": chat[..1], "output": chat[1..] });
    // Langfuse lists the definitions of LangChain's tools as their messages.
    let definition = json!({ "role": "tool", "content": { "type": "function" } });
    let history = [&chat[..3], &[definition]].concat();
    let first_call_lost = json!({ "id": "t", "observations": [
        { "id": 1, "type": "TOOL", "startTime": 1, "name": "hours", "output": "9-18" },
        { "id": 2, "type": "GENERATION", "startTime": 2, "input": history, "output": ANSWERED },
    ] });
    for trace in [ends_only, first_call_lost] {
        assert_eq!(one(&trace).messages, one(&json!(chat)).messages, "{trace}");
    }
}

#[test]
fn single_messages_are_gathered_by_their_conversation() {
    let line = |id: u8, role: &str, text: &str| {
        json!({ "conversation_id": id, "speaker": role, "text": text }).to_string()
    };
    let lines = [
        line(1, "Customer", "a"),
        line(2, "human", "b"),
        line(1, "Agent", "c"),
        line(2, "BOT", "d"),
    ];
    let found: Vec<_> = read(lines.join("\n")).1.iter().map(transcript).collect();
    assert_eq!(found, [["user: a", "assistant: c"], ["user: b", "assistant: d"]]);
    let list = json!(samples::chat());
    assert_eq!(read(format!("{list}\n{list}")).1.len(), 2);
}

#[test]
fn archives_read_like_the_files_in_them() {
    let export = samples::chatgpt().to_string();
    let others: &[u8] = br#"{"email": "someone@example.com"}"#;
    let download =
        zipped(&[("user.json", others), ("export/conversations.json", export.as_bytes())]);
    assert_eq!(read(download), read(&export));

    let log = samples::inspect();
    let (header, sample) =
        (json!({ "eval": log["eval"] }).to_string(), log["samples"][0].to_string());
    let members =
        [("samples/7_epoch_2.json", sample.as_bytes()), ("header.json", header.as_bytes())];
    let archive = zipped(&members);
    assert_eq!(read(&archive), read(log.to_string()));

    let refusal = |bytes: &[u8]| entries(bytes, "log.zip").unwrap_err().message;
    assert!(refusal(&archive[..archive.len() - 30]).contains("archive cannot be read"));
    assert!(refusal(&zipped(&[("a.png", b"")])).contains("no conversations in JSON"));
}

#[test]
fn what_has_no_reply_is_skipped_and_our_report_is_only_recognised() {
    let unanswered = json!({ "messages": samples::chat()[..1] });
    let golden = json!({ "scenario": "A refund", "expected_outcome": "It is paid." });
    let span = json!({ "traceId": "t", "spanId": "s", "name": "GET /" });
    for file in [unanswered, golden, span, json!({ "question": ASKED, "answer": null })] {
        let (_, found) = entries(file.to_string().as_bytes(), "log").unwrap();
        assert!(matches!(found[..], [Entry::Skipped(_)]), "{found:?}");
    }
    let report =
        json!({ "version": 1, "run": "R", "summary": {}, "conversations": [samples::rehearsal()] });
    assert_eq!(read(report.to_string()), (Format::Rehearsal, Vec::new()));
}

#[test]
fn a_reference_answer_is_never_taken_for_the_reply() {
    for reply in ["output", "model_output", "completion", "prediction"] {
        let table = format!("question,answer,{reply}\nWhen?,Hoped for.,Said.\n");
        let json = json!({ "question": "When?", "answer": "Hoped for.", reply: "Said." });
        for file in [table, json.to_string()] {
            let recording = &read(&file).1[0];
            assert_eq!(recording.messages[1].content, "Said.", "{file}");
            assert_eq!(recording.metadata["answer"], "Hoped for.", "{file}");
        }
    }
    let failed = json!({ "question": "When?", "answer": "Hoped for.", "response": null });
    let (_, found) = entries(failed.to_string().as_bytes(), "log").unwrap();
    assert!(matches!(&found[..], [Entry::Skipped(problem)] if problem.is_unanswered()));
}

#[test]
fn single_messages_keep_their_ticket_their_label_and_their_other_fields() {
    let said = |ticket: u32, role: &str, at: &str, label: Option<&str>| {
        json!({
            "ticket": ticket, "role": role, "content": "Hi", "at": at, "channel": "web",
            "label": label,
        })
    };
    let mut log = vec![
        said(1, "user", "9:00", None),
        said(1, "agent", "9:01", Some("fail")),
        said(2, "user", "9:02", None),
        said(2, "agent", "9:03", None),
    ];
    let (_, found) = read(json!(log).to_string());
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.label)), [Some(false), None]);
    assert_eq!(json!(found[0].metadata), json!({ "at": ["9:00", "9:01"], "channel": "web" }));
    log.push(said(1, "agent", "9:04", Some("pass")));
    let (_, found) = entries(json!(log).to_string().as_bytes(), "log").unwrap();
    assert!(matches!(&found[0], Entry::Broken(problem) if problem.message.contains("differs")));
}

#[test]
fn keys_stay_out_of_the_metadata_at_any_depth() {
    let logged = json!({
        "question": "When?", "answer": "Now.", "request_headers": { "Cookie": "key" },
        "config": { "top_p": 1, "tries": [{ "X-Api-Key": "key", "status": 200 }] },
    });
    let kept = json!({ "config": { "top_p": 1, "tries": [{ "status": 200 }] } });
    assert_eq!(json!(one(&logged).metadata), kept);
    let (_, rows) = read("question,answer,API Key,Prior authorization\nWhen?,Now.,key,yes\n");
    assert_eq!(json!(rows[0].metadata), json!({ "prior_authorization": "yes" }));
}

#[test]
fn a_line_that_looks_like_a_benchmark_s_keeps_its_criterion_and_label() {
    let messages = json!([{ "role": "user", "content": "Hi" }, { "role": "bot", "content": "Ho" }]);
    for mut line in [json!({ "epoch": 1, "target": "shop" }), json!({ "task_id": 1, "reward": 1 })]
    {
        line["messages"] = messages.clone();
        let first = line.to_string();
        (line["criterion"], line["label"]) = ("Kind.".into(), "fail".into());
        let second = &read(format!("{first}\n{line}\n")).1[1];
        assert_eq!((second.criterion.as_deref(), second.label), (Some("Kind."), Some(false)));
    }
}
