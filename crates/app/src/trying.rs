//! Helps to point a suite at a real chatbot: from a curl command, and by trying one message.

use std::path::Path;

use rehearsal_connect::Probe;
use rehearsal_core::{Plan, TargetSpec};
use serde::Serialize;
use serde_json::json;
use ts_rs::TS;

use crate::suites::{keys, with_only_a_blank_case};
use crate::{App, Choices, Edit, Error, Forecast, Result, SuiteForecast, files};

#[derive(Debug, Clone, Serialize, TS)]
pub struct CurlImport {
    /// They make the command the suite's chatbot.
    pub edits: Vec<Edit>,
    /// The variables that now stand for the command's credentials.
    pub variables: Vec<CurlVariable>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct CurlVariable {
    pub name: String,
    /// The keychain took its value. Otherwise the user must still set it.
    pub saved: bool,
}

impl App {
    /// Where [`App::try_target`] would send its message, and what it needs consent for.
    pub async fn forecast_try(&self, path: &Path, text: &str) -> Result<Forecast> {
        let (plan, mut forecast) = (self.plan_to_try(path, text).await?, Forecast::default());
        let roles = self.forecast_target(&plan, 1, files::folder_of(path), &mut forecast).await?;
        forecast.add_suite(SuiteForecast::without_conversations(plan.name, path, roles));
        Ok(forecast)
    }

    /// A plan whose only case, if any, is the one that gives the message its variables.
    async fn plan_to_try(&self, path: &Path, text: &str) -> Result<Plan> {
        let choices = Choices::default();
        let (mut plan, _) = match self.plan_of(path, text, &choices).await {
            // Trying the chatbot comes before writing its cases.
            Err(problem) => match with_only_a_blank_case(text) {
                Ok(bare) => self.plan_of(path, &bare, &choices).await.map_err(|_| problem)?,
                Err(_) => return Err(problem),
            },
            valid => valid?,
        };
        if let TargetSpec::Model { .. } = plan.target {
            return Err(Error::input("this suite's chatbot is a model; chat with it instead"));
        }
        plan.cases.truncate(1);
        Ok(plan)
    }

    /// Sends one message to the chatbot in a suite's text, saved or not, and stores nothing.
    pub async fn try_target(&self, path: &Path, text: &str, message: &str) -> Result<Probe> {
        let plan = self.plan_to_try(path, text).await?;
        let folder = files::folder_of(path);
        let (environment, network) = (self.environment(Some(folder))?, self.network()?);
        let case = plan.cases.first().cloned().unwrap_or_default();
        Ok(rehearsal_connect::try_target(
            &plan.target,
            &case,
            message,
            folder,
            &environment,
            &network,
        )
        .await)
    }

    /// Credentials go to the keychain, never into the suite, and never over a value already there.
    pub fn curl_edits(&self, command: &str) -> Result<CurlImport> {
        let curl = rehearsal_suite::from_curl(command).map_err(Error::input)?;
        let environment = self.environment(None)?;
        let save = |(name, value): (String, String)| {
            let saved = match environment.holds(&name, &value) {
                Some(same) => same,
                None => !value.is_empty() && self.save_secret(&name, &value).is_ok(),
            };
            CurlVariable { name, saved }
        };
        let edits =
            vec![Edit::Set { path: keys(&["target"]), value: json!({ "http": curl.http }) }];
        Ok(CurlImport { edits, variables: curl.secrets.into_iter().map(save).collect() })
    }
}
