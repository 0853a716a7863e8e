use rehearsal_core::Api;

use super::*;

fn model(spec: &mut ModelSpec) {
    spec.provider = Provider::Azure;
}

#[tokio::test]
async fn each_form_of_address_leads_to_the_deployment() {
    let dated = "/openai/deployments/tiny/chat/completions?api-version=2024-10-21";
    let version = Some("2024-10-21");
    for (written, version, api, path) in [
        ("", None, None, "/openai/v1/chat/completions"),
        ("/openai/v1/", None, Some(Api::Responses), "/openai/v1/responses"),
        ("/gateway", None, None, "/gateway/openai/v1/chat/completions"),
        ("/", version, None, dated),
        (dated, None, None, dated),
        ("", version, Some(Api::Responses), "/openai/responses?api-version=2024-10-21"),
    ] {
        let edit = |spec: &mut ModelSpec| {
            model(spec);
            spec.base_url.as_mut().unwrap().push_str(written);
            (spec.api_version, spec.api) = (version.map(From::from), api);
        };
        let rig = rig(edit, [api.map_or(Answer::text("ok"), |_| responses::says("ok"))]);
        assert_eq!(rig.ask(judging()).await.unwrap().content, "ok");
        let call = &rig.server.calls()[0];
        assert_eq!((call.path.as_str(), call.header("api-key")), (path, Some(KEY)));
        assert_eq!(call.body.get("max_tokens"), None);
    }
}

#[tokio::test]
async fn an_entra_token_is_a_bearer() {
    let server = ChatServer::start(|_| Answer::models(&["tiny"]));
    let mut spec = spec(&server.base_url().replace("/v1", ""));
    model(&mut spec);
    let env = Environment::from_pairs([("AZURE_OPENAI_AD_TOKEN", "eyJa.b.c")]);
    assert_eq!(hosted_model_names(&spec, None, &env, &Network::new(true)).await.unwrap(), ["tiny"]);
    let call = &server.calls()[0];
    assert_eq!(call.path, "/openai/v1/models");
    assert_eq!(
        [call.header("authorization"), call.header("api-key")],
        [Some("Bearer eyJa.b.c"), None]
    );
}

#[tokio::test]
async fn filtered_output_is_marked_and_a_filtered_prompt_is_an_error() {
    let stream = [
        event(json!({ "choices": [], "prompt_filter_results": [] })),
        text_event("Well"),
        event(json!({ "choices": [{ "finish_reason": "content_filter" }] })),
        event(json!({ "choices": [{ "finish_reason": null, "content_filter_results": {} }] })),
        DONE.to_owned(),
    ];
    let reply = rig(model, [Answer::chunks(stream)]).ask(hello()).await.unwrap();
    assert_eq!((reply.content.as_str(), reply.finish), ("Well", Finish::Filtered));
    let refusal =
        json!({ "error": { "code": "content_filter", "param": "prompt", "message": "No" } });
    assert_lasting(model, [(Answer::status(400, refusal), Rejected, "prompt was filtered")]).await;
}
