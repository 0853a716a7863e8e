//! One provider's server: sends it a request, and puts its failures into words.

use rehearsal_core::{ModelError, ModelErrorKind, ModelSpec};
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use reqwest::{Method, Response, Url};
use serde_json::Value;

use super::complaint::Complaint;
use super::wire::{Trouble, Wire};
use crate::Network;
use crate::defaults::usual_base_url;
use crate::destination::Endpoint;
use crate::network::NO_CONNECTION;
use crate::retry::Failure;
use crate::secret::Secret;

pub(super) struct Server {
    pub spec: ModelSpec,
    pub endpoint: Endpoint,
    pub network: Network,
    pub wire: Box<dyn Wire>,
}

impl Server {
    /// Posts `body`, or gets `url` if there is none. Only a successful response is returned.
    pub async fn send(&self, url: Url, body: Option<&Value>) -> Result<Response, Trouble> {
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let mut request = reqwest::Request::new(method, url);
        for (name, value) in self.wire.headers(self.endpoint.key.as_ref().map(Secret::expose)) {
            let mut value = HeaderValue::try_from(value).expect("a secret is printable ASCII");
            value.set_sensitive(true);
            request.headers_mut().insert(name, value);
        }
        if let Some(body) = body {
            let json = HeaderValue::from_static("application/json");
            request.headers_mut().insert(CONTENT_TYPE, json);
            *request.body_mut() = Some(body.to_string().into());
        }
        let response = self.network.send(request).await.map_err(|it| self.explain_absence(it))?;
        if response.status().is_success() {
            Ok(response)
        } else {
            Err(Complaint::read(response).await.into())
        }
    }

    pub fn failure(&self, trouble: Trouble) -> Failure {
        match trouble {
            Trouble::Failure(failure) => failure,
            Trouble::Complaint(complaint) => complaint.into_failure(self, None),
            Trouble::Foreign(raw) => {
                let (host, format) = (self.endpoint.host(), self.wire.name());
                let message =
                    format!("{host} did not answer in {format} format; check {}", self.base_url());
                ModelError::new(ModelErrorKind::Malformed, message).with_raw(raw).into()
            }
        }
    }

    /// Names the setting for the address, with an example.
    pub fn base_url(&self) -> String {
        match usual_base_url(self.spec.provider) {
            Some(usual) => format!("base_url, which has the form of {usual}"),
            None => "base_url".to_owned(),
        }
    }

    fn explain_absence(&self, mut failure: Failure) -> Failure {
        if let Failure::Passing(setback) = &mut failure
            && setback.reason == NO_CONNECTION
            && let Some(message) = self.wire.when_absent(&self.endpoint.host())
        {
            setback.error.message = message;
        }
        failure
    }
}
