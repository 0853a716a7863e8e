//! Every command that the window can call. `ui/src/backend/types.ts` is generated from this table.
//!
//! A call that can take long without awaiting, such as one that the keychain may answer with a
//! prompt, goes through `block_in_place`, so that runs carry on meanwhile.

use std::path::PathBuf;

use rehearsal_app::{
    Chat, Connection, ConnectionDraft, ConversationRow, DefaultModels, Draft, Edit, Example,
    ExportFormat, Filter, Findings, Forecast, Generation, GenerationRequest, GridRow,
    JudgingRequest, LiveConversation, LiveRow, Page, Pipeline, RecentSuite, RescorePreview,
    Rescoring, RunView, SuiteFile,
};
use rehearsal_core::worker::LocalModel;
use rehearsal_core::{Archetype, Conversation, ConversationId, Persona, Run, RunId};

commands! {
    |app, forecasts|

    recent_suites() -> Vec<RecentSuite> => app.recent_suites();
    forget_suite(path: PathBuf) -> () => app.forget_suite(&path);
    create_suite(name: String) -> SuiteFile => app.create_suite(&name).await;
    open_suite(path: PathBuf) -> SuiteFile => app.open_suite(&path);
    draft_suite(path: PathBuf, text: String, edits: Vec<Edit>) -> Draft =>
        app.draft_suite(&path, &text, &edits).await;
    save_suite(path: PathBuf, text: String, revision: String) -> SuiteFile =>
        tokio::task::block_in_place(|| app.save_suite(&path, &text, &revision));
    built_in_personas() -> Vec<Persona> => Ok(app.built_in_personas());
    built_in_archetypes() -> Vec<Archetype> => Ok(app.built_in_archetypes());
    examples() -> Vec<Example> => Ok(app.examples());
    example_models(id: String) -> Option<Vec<LocalModel>> => app.example_models(&id).await;
    create_suite_from_example(id: String) -> SuiteFile => app.create_suite_from_example(&id);

    pipeline(path: PathBuf, text: String) -> Pipeline => app.pipeline(&path, &text).await;
    generate(path: PathBuf, text: String, request: GenerationRequest) -> Generation =>
        app.generate(app.prepare_generation(&path, &text, &request).await?).await;
    cancel_generation(path: PathBuf) -> () => {
        app.cancel_generation(&path);
        Ok(())
    };

    forecast_chat(path: PathBuf) -> Forecast => {
        let choices = Default::default();
        let prepare = app.prepare_chat(&path, None, &choices);
        Ok(forecasts.chat.show(&path, prepare).await?.forecast)
    };
    open_chat(path: PathBuf) -> Chat => app.open_chat(forecasts.chat.shown(&path).await?).await;
    send_chat(id: ConversationId, message: String) -> Chat => app.send_chat(&id, &message).await;
    retry_chat(id: ConversationId) -> Chat => app.retry_chat(&id).await;
    save_chat(id: ConversationId, name: String) -> SuiteFile => app.save_chat(&id, &name).await;
    close_chat(id: ConversationId) -> () => {
        app.close_chat(&id);
        Ok(())
    };

    forecast(paths: Vec<PathBuf>) -> Forecast => {
        let choices = Default::default();
        Ok(forecasts.run.show(&paths, app.prepare_run(&paths, &choices)).await?.forecast)
    };
    start_run(paths: Vec<PathBuf>) -> RunId => {
        let prepared = forecasts.run.shown(&paths).await?;
        Ok(tokio::task::block_in_place(|| app.start_run(prepared))?.id)
    };
    stop_run(run: RunId) -> () => app.stop_run(&run);
    resume_run(run: RunId) -> Vec<String> => Ok(app.resume_run(&run.0)?.notes);
    live_conversations(run: RunId) -> Vec<LiveRow> => Ok(app.live_conversations(&run));
    live_conversation(id: ConversationId) -> Option<LiveConversation> =>
        Ok(app.live_conversation(&id));

    runs(offset: u64, limit: u64) -> Page<RunView> => app.runs(offset, limit);
    run(run: RunId) -> RunView => app.run(&run.0);
    delete_run(run: RunId) -> Run => tokio::task::block_in_place(|| app.delete_run(&run.0));
    conversations(run: RunId, filter: Filter, offset: u64, limit: u64) -> Page<ConversationRow> =>
        app.conversations(&run, &filter, offset, limit);
    findings(run: RunId) -> Findings => tokio::task::block_in_place(|| app.findings(&run));
    grid(run: RunId, only_flaky: bool, offset: u64, limit: u64) -> Page<GridRow> =>
        tokio::task::block_in_place(|| app.grid(&run, only_flaky, offset, limit));
    conversation(id: ConversationId) -> Conversation => app.conversation(&id);
    system_prompt(id: ConversationId) -> Option<String> => app.system_prompt(&id);
    explain(id: ConversationId, judgment: usize) -> Conversation =>
        app.explain(&id, judgment).await;

    forecast_judging(request: JudgingRequest) -> Forecast =>
        Ok(forecasts.judging.show(&request, app.prepare_judging(&request)).await?.forecast);
    start_judging(request: JudgingRequest) -> RunId => {
        let prepared = forecasts.judging.shown(&request).await?;
        Ok(tokio::task::block_in_place(|| app.start_judging(prepared))?.id)
    };
    preview_rescore(run: RunId, rescoring: Rescoring) -> RescorePreview =>
        tokio::task::block_in_place(|| app.preview_rescore(&run.0, rescoring));
    preview_rescored_conversation(id: ConversationId, rescoring: Rescoring) -> Conversation =>
        app.preview_rescored_conversation(&id, rescoring);
    rescore(run: RunId, rescoring: Rescoring) -> RescorePreview =>
        tokio::task::block_in_place(|| app.rescore(&run.0, rescoring));
    export_run(run: RunId, format: ExportFormat, path: PathBuf) -> Vec<PathBuf> =>
        tokio::task::block_in_place(|| app.export_to(&run.0, format, &path));

    local_models() -> Vec<LocalModel> => app.local_models().await;
    default_models() -> DefaultModels => app.default_models();
    pull_model(name: String) -> LocalModel => app.pull_model(&name).await;
    add_model(folder: PathBuf, name: Option<String>) -> LocalModel =>
        app.add_model(&folder, name.as_deref()).await;
    cancel_preparation(name_or_folder: String) -> () => {
        app.cancel_preparation(&name_or_folder);
        Ok(())
    };
    remove_model(name: String) -> LocalModel => app.remove_model(&name).await;
    connections() -> Vec<Connection> => app.connections();
    try_connection(draft: ConnectionDraft) -> Vec<String> => app.try_connection(&draft).await;
    save_connection(draft: ConnectionDraft) -> Connection =>
        tokio::task::block_in_place(|| app.save_connection(&draft));
    remove_connection(name: String) -> () =>
        tokio::task::block_in_place(|| app.remove_connection(&name));
}
