use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Digits and letters that are hard to mistake for each other when read aloud or retyped.
const ALPHABET: &[u8] = b"23456789abcdefghjkmnpqrstuvwxyz";

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $length:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
        pub struct $name(pub String);

        impl $name {
            pub fn random() -> Self {
                let pick = |_| char::from(ALPHABET[fastrand::usize(..ALPHABET.len())]);
                Self((0..$length).map(pick).collect())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

id!(
    /// Names a run. It is short, because people type it.
    RunId, 8
);
id!(
    /// Names a conversation, across all runs.
    ConversationId, 14
);
