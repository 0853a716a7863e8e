//! Offline mode, proxies, consent, and secrets that must be kept nowhere.

use rehearsal_testkit::{Answer, ChatServer};

use crate::sandbox::{Ran, Sandbox, obliging};

const CASE: &str = "cases: [{ name: a, input: hi, criteria: [Good.] }]";

/// Were offline mode to fail, the request would still only reach `proxy`, which is ours.
fn behind(proxy: &ChatServer, sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    let address = proxy.base_url().replace("/v1", "");
    let mut command = sandbox.command(arguments);
    for name in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"] {
        command.env(name, &address).env(name.to_lowercase(), &address);
    }
    command.env_remove("NO_PROXY").env_remove("no_proxy");
    Ran::from(command.output().unwrap())
}

#[test]
fn offline_refuses_another_host_before_any_call_by_flag_or_by_setting() {
    let (sandbox, proxy) = (Sandbox::new(obliging), ChatServer::start(obliging));
    let suites = [
        "target: openai:bot\njudge: { model: 'openai:judge', base_url: 'http://models.test/v1' }",
        "judge: openai:judge\ntarget: { http: { url: 'http://models.test/', body: '{{ message }}' } }",
    ];
    for (flag, setting) in [(&["--offline"][..], "off"), (&[], "on")] {
        assert_eq!(sandbox.rehearsal(&["offline", setting]).code, 0);
        for roles in suites {
            sandbox.write("suite.yaml", format!("{roles}\n{CASE}"));
            let ran = behind(&proxy, &sandbox, &[&["run", "suite.yaml"], flag].concat());
            assert!(
                ran.code == 2 && ran.stderr.contains("forbids contacting models.test"),
                "{}",
                ran.stderr
            );
        }
    }
    assert!(sandbox.server.calls().is_empty() && proxy.calls().is_empty());
}

#[test]
fn loopback_never_takes_a_proxy_and_the_ledger_names_one_that_is_taken() {
    let (sandbox, proxy) = (Sandbox::new(obliging), ChatServer::start(obliging));
    let judge = "judge: { model: 'openai:judge', base_url: 'http://models.test/v1' }";
    sandbox.write("suite.yaml", format!("target: openai:bot\n{judge}\n{CASE}"));
    let ran = behind(&proxy, &sandbox, &["run", "suite.yaml", "--json"]);
    assert_eq!(
        (ran.counts(), sandbox.server.calls().len(), proxy.calls().len()),
        ([1, 0, 0], 1, 1)
    );
    let traffic = ran.json()["ledger"]["traffic"].take();
    let proxied = traffic.as_array().unwrap().iter().filter(|it| it["proxy"].is_string());
    assert_eq!(proxied.map(|it| &it["host"]).collect::<Vec<_>>(), ["models.test"]);
}

#[test]
fn offline_refuses_to_resume_a_run_that_needs_another_host() {
    let (sandbox, proxy) = (Sandbox::new(obliging), ChatServer::start(obliging));
    let judge = "judge: { model: 'openai:judge', base_url: 'http://models.test/v1' }";
    sandbox.write("suite.yaml", format!("target: openai:bot\n{judge}\n{CASE}"));
    assert_eq!(behind(&proxy, &sandbox, &["run", "suite.yaml", "--max-calls", "0"]).code, 3);
    let ran = behind(&proxy, &sandbox, &["resume", "latest", "--offline"]);
    assert!(ran.code == 2 && ran.stderr.contains("forbids contacting"), "{}", ran.stderr);
    assert!(sandbox.server.calls().is_empty() && proxy.calls().is_empty());
}

#[test]
fn a_fresh_profile_contacts_only_the_suites_own_servers() {
    let (sandbox, proxy) = (Sandbox::new(obliging), ChatServer::start(obliging));
    sandbox.write("suite.yaml", format!("target: openai:bot\njudge: openai:judge\n{CASE}"));
    let ran = behind(&proxy, &sandbox, &["run", "suite.yaml"]);
    assert_eq!((ran.code, sandbox.server.calls().len(), proxy.calls().len()), (0, 2, 0));
    let host = sandbox.server.base_url().replace("http://", "").replace("/v1", "");
    assert!(ran.stdout.contains(&format!("{host}, on this computer  2 ")), "{}", ran.stdout);
}

#[test]
fn a_forecast_says_what_another_host_would_receive() {
    let (sandbox, proxy) = (Sandbox::new(obliging), ChatServer::start(obliging));
    let judge = "judge: { model: 'openai:judge', base_url: 'http://models.test/v1' }";
    sandbox.write("suite.yaml", format!("target: openai:bot\n{judge}\n{CASE}"));
    let forecast = behind(&proxy, &sandbox, &["check", "suite.yaml"]).stdout;
    let told: Vec<_> = forecast.lines().filter(|line| line.contains(" receives ")).collect();
    assert!(
        matches!(told[..], [it] if it.contains("models.test receives the checks")),
        "{forecast}"
    );
    assert!(
        forecast.contains("Cost of the models: unknown") && proxy.calls().is_empty(),
        "{forecast}"
    );
}

#[test]
fn a_forecast_asks_about_programs_and_about_secrets_for_a_suites_own_address() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write(".env", "BOT_KEY=planted-0123456789");
    let url = sandbox.server.base_url();
    let target =
        format!("target: {{ model: 'openai:bot', base_url: '{url}', api_key_env: BOT_KEY }}");
    sandbox.write(
        "suite.yaml",
        format!("{target}\ncases: [{{ input: hi, checks: [{{ command: [check] }}] }}]"),
    );
    let asked = sandbox.rehearsal(&["check", "suite.yaml", "--json"]).json()["consent"].to_string();
    assert!(
        asked.contains("Start the program") && asked.contains("Send the secret in BOT_KEY"),
        "{asked}"
    );
}

#[test]
fn a_planted_key_appears_nowhere_though_every_server_echoes_it() {
    let sandbox = Sandbox::new(|call| {
        let key = call.header("authorization").unwrap();
        match call.model() {
            _ if call.body.to_string().contains("break") => {
                Answer::status(400, format!("bad {key}"))
            }
            "judge" => Answer::text(format!(r#"{{"reason": "It has {key}", "pass": false}}"#)),
            "" => Answer::status(200, serde_json::json!({ "answer": format!("I got {key}") })),
            _ => Answer::text(format!("I got {key} [END]")),
        }
    });
    sandbox.write(".env", "OPENAI_API_KEY=sk-planted-0123456789\nBOT_KEY=bot-planted-0123456789");
    let rest = "simulator: openai:user\njudge: openai:judge\ncache: all\ncriteria: [Good.]
cases: [{ name: a, input: break }, { name: b, user: Wants a lamp. }]";
    sandbox.write("model.yaml", format!("target: openai:bot\n{rest}"));
    let url = sandbox.server.base_url();
    let request =
        "headers: { Authorization: 'Bearer {{ env.BOT_KEY }}' }, body: { text: '{{ message }}' }";
    sandbox.write(
        "http.yaml",
        format!("target: {{ http: {{ url: '{url}', {request}, reply: $.answer }} }}\n{rest}"),
    );

    let ran = sandbox.rehearsal(&["run", "model.yaml", "http.yaml", "--json"]);
    assert_eq!(ran.counts(), [0, 2, 2], "{}", ran.stdout);
    let others: [&[&str]; 5] = [
        &["check", "model.yaml", "http.yaml", "--json"],
        &["try", "http.yaml"],
        &["show", "latest", "--transcripts"],
        &["export", "latest", "--format", "json"],
        &["resume", "latest", "--retry-errors"],
    ];
    for Ran { stdout, stderr, .. } in
        others.map(|it| sandbox.rehearsal(it)).into_iter().chain([ran])
    {
        assert!(
            !stdout.is_empty() && !format!("{stdout}{stderr}").contains("planted"),
            "{stdout}{stderr}"
        );
    }
    assert!(sandbox.stores("I got Bearer") && !sandbox.stores("planted"));
}
