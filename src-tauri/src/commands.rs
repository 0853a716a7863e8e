//! Every command that the window can call. `ui/src/backend/types.ts` is generated from this table.
//!
//! A call that can take long without awaiting, such as one that the keychain may answer with a
//! prompt, goes through `block_in_place`, so that runs carry on meanwhile.

use std::path::PathBuf;

use rehearsal_app::{
    Connection, ConnectionDraft, ConversationRow, DefaultModels, Draft, Edit, Example, Filter,
    Forecast, LiveConversation, LiveRow, Page, RecentSuite, RunView, SuiteFile,
};
use rehearsal_core::worker::LocalModel;
use rehearsal_core::{Conversation, ConversationId, Persona, Run, RunId};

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
    examples() -> Vec<Example> => Ok(app.examples());
    example_models(id: String) -> Option<Vec<LocalModel>> => app.example_models(&id).await;
    create_suite_from_example(id: String) -> SuiteFile => app.create_suite_from_example(&id);

    forecast(path: PathBuf) -> Forecast => {
        let prepared = app.prepare_run(std::slice::from_ref(&path), &Default::default()).await?;
        Ok(forecasts.show(path, prepared).await)
    };
    start_run(path: PathBuf) -> RunId => {
        let prepared = forecasts.shown(&path).await?;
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
    conversation(id: ConversationId) -> Conversation => app.conversation(&id);
    system_prompt(id: ConversationId) -> Option<String> => app.system_prompt(&id);
    explain(id: ConversationId, judgment: usize) -> Conversation =>
        app.explain(&id, judgment).await;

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
