//! Every command that the window can call. `ui/src/backend/types.ts` is generated from this table.
//!
//! A call that can take long without awaiting, such as one that the keychain may answer with a
//! prompt, goes through `block_in_place`, so that runs carry on meanwhile.

use std::path::PathBuf;

use rehearsal_app::{
    CacheSize, Chat, Connection, ConnectionDraft, ConversationRow, CurlImport, DefaultModels,
    Draft, Edit, Example, ExportFormat, Exported, Filter, Forecast, Generation, GenerationRequest,
    GridRow, ImportedLabels, JudgingRequest, LabelFormat, LabelItem, LiveConversation, LiveRow,
    NewLabel, Page, Pipeline, PreparedTeaching, Price, Probe, Queue, QueuePage, RecentSuite,
    RedactionOptions, RescorePreview, Rescoring, Resumption, RunView, Selection, SuiteFile,
    TaughtJudgeView, TaughtJudges, Teaching, TeachingRequest,
};
use rehearsal_core::worker::{FoundModel, LocalModel, Machine, Speeds};
use rehearsal_core::{
    Archetype, Caps, Conversation, ConversationId, Ledger, Persona, Provider, Run, RunId,
};

commands! {
    // These work even when the data folder cannot be opened.
    |shell|

    check_up(connect: bool) -> rehearsal_app::Checkup =>
        Ok(rehearsal_app::App::check_up(&rehearsal_app::Config::from_environment()?, connect).await);
    diagnose() -> rehearsal_app::Diagnosis => {
        let config = rehearsal_app::Config::from_environment()?;
        Ok(tokio::task::block_in_place(|| rehearsal_app::App::diagnose(&config)))
    };
    check_backup(path: PathBuf) -> rehearsal_app::Backup => {
        let config = rehearsal_app::Config::from_environment()?;
        tokio::task::block_in_place(|| rehearsal_app::App::check_backup(&config, &path))
    };
    recover(
        file: rehearsal_app::DataFile, remedy: rehearsal_app::Remedy
    ) -> Vec<rehearsal_app::Recovery> =>
        tokio::task::block_in_place(|| shell.app.recover(file, &remedy));

    recall() -> crate::wire::Remembered => Ok(crate::habits::memory::recall(&shell.tauri));
    remember(state: crate::wire::Remembered) -> () =>
        tokio::task::block_in_place(|| crate::habits::memory::remember(&shell.tauri, state));
    fill_menu(menu: crate::wire::MenuName, entries: Vec<crate::wire::MenuEntry>) -> () =>
        tokio::task::block_in_place(|| crate::habits::menus::fill(&shell.tauri, menu, &entries));
    take_named_suite() -> Option<PathBuf> =>
        Ok(crate::habits::instance::take_named_suite(&shell.tauri));
    jobs_at_stake() -> Vec<rehearsal_app::Job> =>
        Ok(crate::habits::closing::jobs_at_stake(&shell.tauri));
    quit() -> () => {
        crate::habits::closing::quit(&shell.tauri).await;
        Ok(())
    };
    about() -> crate::wire::About => Ok(crate::habits::about::about());
    third_party_notices() -> Option<String> =>
        tokio::task::block_in_place(|| crate::habits::about::third_party_notices(&shell.tauri));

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

    path_from_suite(suite: PathBuf, file: PathBuf) -> String =>
        Ok(rehearsal_app::path_from_suite(&suite, &file));
    convert_promptfoo(config: PathBuf) -> rehearsal_app::Conversion =>
        tokio::task::block_in_place(|| app.convert_promptfoo(&config));
    create_suite_from_text(name: String, text: String) -> SuiteFile =>
        tokio::task::block_in_place(|| app.create_suite_from_text(&name, &text));
    draft_case(id: ConversationId) -> rehearsal_app::CaseDraft =>
        tokio::task::block_in_place(|| app.draft_case(&id));
    add_cases(
        to: rehearsal_app::CaseDestination, requests: Vec<rehearsal_app::CaseRequest>
    ) -> rehearsal_app::AddedCases => tokio::task::block_in_place(|| app.add_cases(&to, &requests));

    curl_edits(command: String) -> CurlImport =>
        tokio::task::block_in_place(|| app.curl_edits(&command));
    save_secret(variable: String, value: String) -> () =>
        tokio::task::block_in_place(|| app.save_secret(&variable, &value));
    try_consent(path: PathBuf) -> Vec<String> =>
        Ok(app.forecast_try(&path, &app.open_suite(&path)?.text).await?.consent);
    try_target(path: PathBuf, message: String, agreed: Vec<String>) -> Probe => {
        // Read once, because consent to one text of the suite is not consent to another.
        let text = app.open_suite(&path)?.text;
        crate::shell::require_consent(app, &app.forecast_try(&path, &text).await?, &agreed)?;
        app.try_target(&path, &text, &message).await
    };

    pipeline(path: PathBuf, text: String) -> Pipeline => app.pipeline(&path, &text).await;
    generation_consent(path: PathBuf, text: String, request: GenerationRequest) -> Vec<String> =>
        Ok(app.prepare_generation(&path, &text, &request).await?.forecast.consent);
    generate(
        path: PathBuf, text: String, request: GenerationRequest, agreed: Vec<String>
    ) -> Generation => {
        let prepared = app.prepare_generation(&path, &text, &request).await?;
        crate::shell::require_consent(app, &prepared.forecast, &agreed)?;
        app.generate(prepared).await
    };
    cancel_generation(path: PathBuf) -> () => {
        app.cancel_generation(&path);
        Ok(())
    };

    read_prompt_file(path: PathBuf) -> String =>
        tokio::task::block_in_place(|| app.read_prompt_file(&path));
    forecast_drafting(request: rehearsal_app::DraftingRequest) -> Forecast =>
        app.forecast_drafting(&request).await;
    draft_from_prompt(
        request: rehearsal_app::DraftingRequest, agreed: Vec<String>
    ) -> rehearsal_app::Drafting => {
        crate::shell::require_consent(app, &app.forecast_drafting(&request).await?, &agreed)?;
        app.draft_from_prompt(&request).await
    };
    cancel_drafting() -> () => {
        app.cancel_drafting();
        Ok(())
    };
    place_drafted(
        text: String, prompt: String, kept: rehearsal_app::DraftedItems
    ) -> rehearsal_app::Placement => app.place_drafted(&text, &prompt, &kept);
    save_drafted(
        to: rehearsal_app::CaseDestination, prompt: String, kept: rehearsal_app::DraftedItems
    ) -> rehearsal_app::SavedDrafting =>
        tokio::task::block_in_place(|| app.save_drafted(&to, &prompt, &kept));

    forecast_chat(path: PathBuf, case: Option<String>) -> rehearsal_app::ChatSetup => {
        let choices = Default::default();
        let prepare = app.prepare_chat(&path, case.as_deref(), &choices);
        Ok(forecasts.chat.show(&(&path, &case), prepare).await?.setup())
    };
    open_chat(path: PathBuf, case: Option<String>, agreed: Vec<String>) -> Chat => {
        let prepared = forecasts.chat.shown(&(path, case)).await?;
        crate::shell::require_consent(app, &prepared.forecast, &agreed)?;
        app.open_chat(prepared).await
    };
    send_chat(id: ConversationId, message: String) -> Chat => app.send_chat(&id, &message).await;
    retry_chat(id: ConversationId) -> Chat => app.retry_chat(&id).await;
    save_chat(id: ConversationId, name: String) -> SuiteFile => app.save_chat(&id, &name).await;
    close_chat(id: ConversationId) -> () => {
        app.close_chat(&id);
        Ok(())
    };

    forecast(paths: Vec<PathBuf>, afresh: bool, selection: Selection) -> Forecast => {
        let choices = rehearsal_app::Choices { no_cache: afresh, ..Default::default() };
        let prepare = async {
            let mut prepared = app.prepare_run(&paths, &choices).await?;
            app.narrow(&mut prepared, &selection).await?;
            Ok(prepared)
        };
        Ok(forecasts.run.show(&(&paths, afresh, &selection), prepare).await?.forecast)
    };
    start_run(
        paths: Vec<PathBuf>, afresh: bool, selection: Selection, caps: Caps, agreed: Vec<String>
    ) -> RunId => {
        let mut prepared = forecasts.run.shown(&(paths, afresh, selection)).await?;
        crate::shell::require_consent(app, &prepared.forecast, &agreed)?;
        prepared.caps = caps;
        Ok(tokio::task::block_in_place(|| app.start_run(prepared))?.id)
    };
    stop_run(run: RunId) -> () => app.stop_run(&run);
    resume_consent(run: RunId, resumption: Resumption) -> Vec<String> =>
        Ok(app.forecast_resumption(&run, resumption).await?.consent);
    resume_run(run: RunId, resumption: Resumption, agreed: Vec<String>) -> Vec<String> => {
        let forecast = app.forecast_resumption(&run, resumption).await?;
        crate::shell::require_consent(app, &forecast, &agreed)?;
        Ok(tokio::task::block_in_place(|| app.resume_run_with(&run.0, resumption))?.notes)
    };
    merge(sources: Vec<String>) -> RunId =>
        Ok(tokio::task::block_in_place(|| app.merge(&sources))?.run);
    preview_import(request: rehearsal_app::ImportRequest) -> rehearsal_app::ImportSummary =>
        app.preview_import(request).await;
    import_files(request: rehearsal_app::ImportRequest) -> rehearsal_app::ImportSummary =>
        app.import(request).await;
    cancel_imports() -> () => {
        app.cancel_imports();
        Ok(())
    };
    forecast_learning(request: rehearsal_app::LearningRequest) -> Forecast =>
        app.forecast_learning(&request).await;
    learn(request: rehearsal_app::LearningRequest, agreed: Vec<String>) -> rehearsal_app::Learnt => {
        crate::shell::require_consent(app, &app.forecast_learning(&request).await?, &agreed)?;
        app.learn(&request).await
    };
    cancel_learning() -> () => {
        app.cancel_learning();
        Ok(())
    };
    save_learnt(
        to: rehearsal_app::CaseDestination, proposals: rehearsal_app::Proposals
    ) -> rehearsal_app::SavedLearning =>
        tokio::task::block_in_place(|| app.save_learnt(&to, &proposals));
    realism(run: RunId, reference: Option<String>) -> rehearsal_app::Realism =>
        tokio::task::block_in_place(|| app.realism(&run.0, reference.as_deref(), &Default::default()));
    spoiled(run: RunId) -> u64 => tokio::task::block_in_place(|| app.spoiled(&run));
    live_conversations(run: RunId) -> Vec<LiveRow> => Ok(app.live_conversations(&run));
    live_conversation(id: ConversationId) -> Option<LiveConversation> =>
        Ok(app.live_conversation(&id));

    runs(offset: u64, limit: u64) -> Page<RunView> =>
        tokio::task::block_in_place(|| app.runs(offset, limit));
    run(run: RunId) -> RunView => tokio::task::block_in_place(|| app.run(&run.0));
    ledger(run: RunId) -> Ledger => app.ledger(&run);
    delete_run(run: RunId) -> Run => tokio::task::block_in_place(|| app.delete_run(&run.0));
    conversations(run: RunId, filter: Filter, offset: u64, limit: u64) -> Page<ConversationRow> =>
        tokio::task::block_in_place(|| app.conversations(&run, &filter, offset, limit));
    findings(run: RunId, most_cases: usize) -> rehearsal_app::AbridgedFindings =>
        tokio::task::block_in_place(|| app.abridged_findings(&run, most_cases));
    compare_judges(run: RunId, most_disagreements: usize) -> rehearsal_app::JudgeComparison =>
        tokio::task::block_in_place(|| app.compare_judges(&run.0, most_disagreements));
    export_judges(run: RunId, format: ExportFormat, path: PathBuf) -> Exported =>
        tokio::task::block_in_place(|| app.export_judges(&run.0, Some(format), &path));
    grid(run: RunId, only_flaky: bool, offset: u64, limit: u64) -> Page<GridRow> =>
        tokio::task::block_in_place(|| app.grid(&run, only_flaky, offset, limit));
    conversation(id: ConversationId) -> rehearsal_app::AbridgedConversation =>
        tokio::task::block_in_place(|| app.abridged_conversation(&id));
    message_text(id: ConversationId, message: usize) -> String =>
        tokio::task::block_in_place(|| app.message_text(&id, message));
    system_prompt(id: ConversationId) -> Option<String> =>
        tokio::task::block_in_place(|| app.system_prompt(&id));
    explain(id: ConversationId, judgment: usize) -> Conversation =>
        app.explain(&id, judgment).await;

    compare_runs(
        before: rehearsal_app::RunReference, after: rehearsal_app::RunReference
    ) -> rehearsal_app::RunComparison =>
        tokio::task::block_in_place(|| app.compare_runs(&before, &after, 0));
    against_baseline(run: RunId) -> Option<rehearsal_app::RunComparison> =>
        tokio::task::block_in_place(|| app.against_baseline(&run));
    compare_variants(run: RunId) -> Vec<rehearsal_app::RunComparison> =>
        tokio::task::block_in_place(|| app.compare_variants(&run.0));
    compared_conversation(side: rehearsal_app::RunReference, id: ConversationId) -> Conversation =>
        tokio::task::block_in_place(|| app.compared_conversation(&side, &id));
    history(run: RunId, most_runs: usize) -> Vec<rehearsal_app::SuiteHistory> =>
        tokio::task::block_in_place(|| app.history(&run.0, most_runs));
    pin_baseline(run: rehearsal_app::RunReference) -> () =>
        tokio::task::block_in_place(|| app.pin_baseline(&run)).map(drop);
    unpin_baseline(run: RunId) -> () => app.unpin_baseline(&run.0).map(drop);

    themes_download(run: RunId) -> Option<LocalModel> => app.themes_download(&run.0).await;
    themes(run: RunId) -> rehearsal_app::Themes => app.themes(&run.0).await;

    branch_choices(id: ConversationId, suite: Option<PathBuf>) -> rehearsal_app::BranchChoices =>
        app.branch_choices(&id, suite.as_deref()).await;
    forecast_branch(request: rehearsal_app::BranchRequest) -> Forecast =>
        Ok(forecasts.branch.show(&request, app.prepare_branch(&request)).await?.forecast().clone());
    start_branch(request: rehearsal_app::BranchRequest, agreed: Vec<String>) -> RunId => {
        let prepared = forecasts.branch.shown(&request).await?;
        crate::shell::require_consent(app, prepared.forecast(), &agreed)?;
        Ok(tokio::task::block_in_place(|| app.start_branch(prepared))?.id)
    };
    branch(run: RunId) -> rehearsal_app::Branch => app.branch(&run.0);
    branches_of(id: ConversationId) -> Vec<rehearsal_app::BranchLink> => app.branches_of(&id);

    forecast_hunt(path: PathBuf, request: rehearsal_app::HuntRequest) -> Forecast => {
        let choices = Default::default();
        let prepare = app.prepare_hunt(&path, &request, &choices);
        Ok(forecasts.hunt.show(&(&path, &request), prepare).await?.forecast)
    };
    start_hunt(
        path: PathBuf, request: rehearsal_app::HuntRequest, caps: Caps, agreed: Vec<String>
    ) -> RunId => {
        let mut prepared = forecasts.hunt.shown(&(path, request)).await?;
        crate::shell::require_consent(app, &prepared.forecast, &agreed)?;
        prepared.caps = caps;
        Ok(tokio::task::block_in_place(|| app.start_hunt(prepared))?.id)
    };
    stop_hunt(hunt: RunId) -> () => app.stop_hunt(&hunt);
    hunts(offset: u64, limit: u64) -> Page<rehearsal_app::HuntRow> =>
        tokio::task::block_in_place(|| app.hunts(offset, limit));
    hunt(hunt: RunId) -> rehearsal_app::HuntView => app.hunt(&hunt.0);
    hunt_conversations(hunt: RunId, offset: u64, limit: u64) -> Page<rehearsal_app::HuntConversation> =>
        app.hunt_conversations(&hunt, offset, limit);
    save_finds(
        hunt: RunId, finds: Vec<u32>, to: Option<rehearsal_app::CaseDestination>
    ) -> rehearsal_app::AddedCases =>
        tokio::task::block_in_place(|| app.save_finds(&hunt.0, &finds, to));
    delete_hunt(hunt: RunId) -> () => tokio::task::block_in_place(|| app.delete_hunt(&hunt.0)).map(drop);

    reviewer() -> Option<String> => app.reviewer();
    set_reviewer(name: String) -> String => app.set_reviewer(&name);
    queue(run: RunId, queue: Queue, reviewer: String, offset: u64, limit: u64) -> QueuePage =>
        tokio::task::block_in_place(|| app.queue(&run.0, &queue, &reviewer, offset, limit));
    criteria(run: RunId) -> Vec<String> => tokio::task::block_in_place(|| app.criteria(&run.0));
    name_criteria(run: RunId, criteria: Vec<String>) -> () =>
        tokio::task::block_in_place(|| app.name_criteria(&run.0, &criteria));
    question(item: LabelItem, queue: Queue) -> rehearsal_app::AbridgedQuestion =>
        tokio::task::block_in_place(|| app.abridged_question(&item, &queue));
    add_label(label: NewLabel) -> () => tokio::task::block_in_place(|| app.add_label(&label));
    withdraw_label(item: LabelItem, reviewer: String) -> () =>
        tokio::task::block_in_place(|| app.withdraw_label(&item, &reviewer));
    export_labels(run: RunId, format: LabelFormat, path: PathBuf) -> () =>
        tokio::task::block_in_place(|| format.save(&app.labels(&run.0, None)?, &path));
    import_labels(run: RunId, paths: Vec<PathBuf>, reviewer: Option<String>) -> ImportedLabels =>
        tokio::task::block_in_place(|| app.import_labels(&run.0, &paths, reviewer.as_deref()));

    forecast_judging(request: JudgingRequest) -> Forecast =>
        Ok(forecasts.judging.show(&request, app.prepare_judging(&request)).await?.forecast);
    start_judging(request: JudgingRequest, agreed: Vec<String>) -> RunId => {
        let prepared = forecasts.judging.shown(&request).await?;
        crate::shell::require_consent(app, &prepared.forecast, &agreed)?;
        Ok(tokio::task::block_in_place(|| app.start_judging(prepared))?.id)
    };
    prepare_teaching(request: TeachingRequest) -> PreparedTeaching =>
        app.prepare_teaching(&request).await;
    teach(request: TeachingRequest) -> Teaching =>
        app.teach(app.prepare_teaching(&request).await?).await;
    cancel_teaching(name: String) -> () => {
        app.cancel_teaching(&name);
        Ok(())
    };
    taught_judges() -> TaughtJudges => tokio::task::block_in_place(|| app.taught_judges());
    add_taught_judge(file: PathBuf, name: Option<String>) -> TaughtJudgeView =>
        tokio::task::block_in_place(|| app.add_taught_judge(&file, name.as_deref()));
    export_taught_judge(name: String, path: PathBuf) -> () =>
        tokio::task::block_in_place(|| app.export_taught_judge(&name, &path));
    remove_taught_judge(name: String) -> () => app.remove_taught_judge(&name);
    preview_rescore(run: RunId, rescoring: Rescoring) -> RescorePreview =>
        tokio::task::block_in_place(|| app.preview_rescore(&run.0, rescoring));
    preview_rescored_conversation(id: ConversationId, rescoring: Rescoring) -> Conversation =>
        app.preview_rescored_conversation(&id, rescoring);
    rescore(run: RunId, rescoring: Rescoring) -> RescorePreview =>
        tokio::task::block_in_place(|| app.rescore(&run.0, rescoring));
    export_run(
        run: RunId, baseline: Option<rehearsal_app::RunReference>, format: ExportFormat,
        redaction: RedactionOptions, path: PathBuf
    ) -> Exported => {
        let to = rehearsal_app::ExportTo::Path(&path);
        app.export_run(&run.0, baseline.as_ref(), format, &redaction, to).await
    };

    local_models() -> Vec<LocalModel> => app.local_models().await;
    found_models() -> Vec<FoundModel> => app.found_models().await;
    machine() -> Machine => app.machine().await;
    bench_model(name: String) -> Speeds => app.bench_model(&name, Default::default(), None).await;
    default_models() -> DefaultModels => app.default_models();
    set_default_model(name: String) -> LocalModel => app.set_default_model(&name).await;
    pull_model(name: String) -> LocalModel => app.pull_model(&name).await;
    add_model(folder: PathBuf, name: Option<String>) -> LocalModel =>
        app.add_model(&folder, name.as_deref()).await;
    cancel_preparation(name_or_folder: String) -> () => {
        app.cancel_preparation(&name_or_folder);
        Ok(())
    };
    remove_model(name: String) -> LocalModel => app.remove_model(&name).await;
    connections() -> Vec<Connection> => app.connections();
    usual_address(provider: Provider) -> Option<String> => Ok(app.usual_address(provider));
    try_connection(draft: ConnectionDraft) -> Vec<String> => app.try_connection(&draft).await;
    save_connection(draft: ConnectionDraft) -> Connection =>
        tokio::task::block_in_place(|| app.save_connection(&draft));
    remove_connection(name: String) -> () =>
        tokio::task::block_in_place(|| app.remove_connection(&name));

    search(
        search: rehearsal_app::Search, offset: u64, limit: u64
    ) -> Page<rehearsal_app::SearchHit> =>
        tokio::task::block_in_place(|| app.search(&search, offset, limit));
    search_choices(run: Option<RunId>) -> rehearsal_app::SearchChoices =>
        tokio::task::block_in_place(|| app.search_choices(run.as_ref()));

    storage() -> rehearsal_app::Storage => tokio::task::block_in_place(|| app.storage());
    back_up(path: PathBuf) -> rehearsal_app::Backup =>
        tokio::task::block_in_place(|| app.back_up(&path));
    restore(path: PathBuf) -> rehearsal_app::Restoration =>
        tokio::task::block_in_place(|| app.restore(&path));
    delete_conversation(id: ConversationId) -> Run =>
        tokio::task::block_in_place(|| app.delete_conversation(&id));
    delete_everything() -> u64 => tokio::task::block_in_place(|| app.delete_everything());
    delete_damaged_copies() -> Vec<PathBuf> =>
        tokio::task::block_in_place(|| app.delete_damaged_copies());

    is_offline() -> bool => app.is_offline();
    set_offline(on: bool) -> () => app.set_offline(on);
    cache_size() -> CacheSize => tokio::task::block_in_place(|| app.cache_size());
    clear_cache() -> () => tokio::task::block_in_place(|| app.clear_cache()).map(drop);
    prices() -> Vec<Price> => app.prices();
    set_price(model: String, price: Option<(f64, f64)>) -> () => app.set_price(&model, price);
}
