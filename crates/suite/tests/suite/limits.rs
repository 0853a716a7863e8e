use crate::{TARGET, plan, reports, resolve};

fn cases(count: usize) -> String {
    (0..count).map(|n| format!("  - name: café {n}\n    input: hi\n    criteria: Kind\n")).collect()
}

#[track_caller]
fn refuses(text: &str, words: &str) {
    let found = resolve(text).diagnostics;
    assert!(found.len() == 1 && found[0].message.contains(words), "{:?}", found.first());
}

#[test]
fn ten_thousand_cases_resolve() {
    let target = "target: { model: local:bot, system: 'Sell {{ it }}' }\nvariables: { it: tea }";
    assert_eq!(plan(&format!("{target}\ncases:\n{}", cases(10_000))).cases.len(), 10_000);
}

#[test]
fn alias_bombs_and_cycles_are_refused() {
    let level = |n: usize| format!("x-{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    refuses(&format!("x-0: &a0 x\n{}", (1..30).map(level).collect::<String>()), "aliases expand");
    refuses("variables: &a { b: *a }", "inside the value");
}

#[test]
fn deep_nesting_is_refused() {
    refuses(&"[".repeat(100_000), "nested");
    refuses(&"- ".repeat(100_000), "nested");
    let level = |n: usize| format!("x-{n}: &a{n} [*a{}]\n", n - 1);
    refuses(&format!("x-0: &a0 x\n{}", (1..100).map(level).collect::<String>()), "nested");
}

#[test]
fn too_many_conversations_are_refused() {
    refuses(&format!("{TARGET}trials: 1000\ncases:\n{}", cases(1001)), "1000000 conversations");
}

#[test]
fn a_small_file_cannot_make_a_huge_plan() {
    let variable = "x".repeat(300_000);
    refuses(&format!("{TARGET}variables: {{ v: {variable} }}\ncases:\n{}", cases(1000)), "256 MiB");
}

#[test]
fn runaway_templates_are_stopped() {
    for template in [
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
        "{{ \"x\" * 5000000 }}",
    ] {
        let target = format!("target: {{ model: local:bot, system: '{template}' }}");
        reports(&format!("{target}\ncases:\n{}", cases(3)), &[(1, "simplify it")]);
    }
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    refuses(&"#".repeat(rehearsal_suite::MAX_SUITE_BYTES + 1), "larger than 16 MiB; split it");
}

#[test]
fn a_requests_body_is_held_to_the_same_limits() {
    let target = |body: &str| format!("target: {{ http: {{ url: 'http://a', body: {body} }} }}");
    refuses(&target(&format!("{}{}", "[".repeat(70), "]".repeat(70))), "nested over 64 deep");
    let level =
        |n: usize| format!("x-{n}: &a{n} {{ <<: [{}] }}\n", format!("*a{},", n - 1).repeat(9));
    let merges: String = (1..30).map(level).collect();
    refuses(&format!("x-0: &a0 {{ a: b }}\n{merges}{}", target("*a29")), "aliases expand");
}
