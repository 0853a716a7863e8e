//! What the columns of a table and the speakers of a transcript stand for.

use std::collections::BTreeMap;

use rehearsal_core::{Role, preview};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::fields::is_same_name;

/// What it leaves open is guessed from the names of the columns and speakers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Mapping {
    pub layout: Option<TableLayout>,
    pub sheet: Option<String>,
    /// The column of each field. An empty name says that no column holds the field.
    pub columns: BTreeMap<TableField, String>,
    pub speakers: BTreeMap<String, Role>,
}

/// What one row holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TableLayout {
    /// Needs `role` and `text`.
    Message,
    /// Needs `user` and `assistant`.
    Exchange,
    /// Needs `transcript`.
    Conversation,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TableField {
    /// The id that the rows of one conversation share.
    Conversation,
    /// Who speaks.
    Role,
    Text,
    User,
    Assistant,
    /// `User:` and `Assistant:` lines, or a JSON list of messages.
    Transcript,
    /// A number or a time, which sorts the rows of a conversation.
    Order,
    System,
    ToolCalls,
    ToolCallId,
    Criterion,
    Label,
    ExpectedOutcome,
    ChatbotRole,
    Case,
    Trial,
}

impl TableField {
    pub const ALL: [Self; 16] = [
        Self::Conversation,
        Self::Role,
        Self::Text,
        Self::User,
        Self::Assistant,
        Self::Transcript,
        Self::Order,
        Self::System,
        Self::ToolCalls,
        Self::ToolCallId,
        Self::Criterion,
        Self::Label,
        Self::ExpectedOutcome,
        Self::ChatbotRole,
        Self::Case,
        Self::Trial,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Conversation => "conversation",
            Self::Role => "role",
            Self::Text => "text",
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Transcript => "transcript",
            Self::Order => "order",
            Self::System => "system",
            Self::ToolCalls => "tool_calls",
            Self::ToolCallId => "tool_call_id",
            Self::Criterion => "criterion",
            Self::Label => "label",
            Self::ExpectedOutcome => "expected_outcome",
            Self::ChatbotRole => "chatbot_role",
            Self::Case => "case",
            Self::Trial => "trial",
        }
    }
}

impl TableLayout {
    /// The fields without which a row cannot be read.
    pub fn needs(self) -> &'static [TableField] {
        match self {
            Self::Message => &[TableField::Role, TableField::Text],
            Self::Exchange => &[TableField::User, TableField::Assistant],
            Self::Conversation => &[TableField::Transcript],
        }
    }
}

impl Mapping {
    /// From pairs such as `text=Body` and `Maria=assistant`, as the command line gives them.
    pub fn from_pairs(
        columns: &[String],
        speakers: &[String],
        sheet: Option<String>,
    ) -> Result<Self, String> {
        let columns = columns.iter().map(|pair| column_pair(pair)).collect::<Result<_, _>>()?;
        let speakers = speakers.iter().map(|pair| speaker_pair(pair)).collect::<Result<_, _>>()?;
        Ok(Self { layout: None, sheet, columns, speakers })
    }
}

fn column_pair(pair: &str) -> Result<(TableField, String), String> {
    let (name, column) = pair.split_once('=').ok_or_else(|| {
        format!("--map cannot be \"{}\"; write FIELD=COLUMN, as in text=Body", preview(pair))
    })?;
    let field = TableField::ALL.into_iter().find(|field| is_same_name(field.as_str(), name));
    let field = field.ok_or_else(|| {
        let known = TableField::ALL.map(TableField::as_str).join(", ");
        format!("--map knows no field \"{}\"; use one of {known}", preview(name))
    })?;
    Ok((field, column.trim().to_owned()))
}

fn speaker_pair(pair: &str) -> Result<(String, Role), String> {
    let roles = [Role::User, Role::Assistant, Role::System, Role::Tool];
    let parsed = pair.rsplit_once('=').and_then(|(name, word)| {
        let role = roles.into_iter().find(|role| is_same_name(role.as_str(), word))?;
        Some((name.trim().to_owned(), role))
    });
    parsed.ok_or_else(|| {
        let cure = "write NAME=ROLE, where ROLE is user, assistant, system or tool";
        format!("--speaker cannot be \"{}\"; {cure}", preview(pair))
    })
}

/// A table or a transcript as it was understood, for a person to check or correct.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct TableShape {
    /// Empty unless the file is a workbook.
    pub sheets: Vec<String>,
    /// Empty for plain text.
    pub columns: Vec<String>,
    /// The first few rows, with a shortened cell for each column.
    pub rows: Vec<Vec<String>>,
    /// What was given, with what could be guessed. It has no layout if none fits.
    pub mapping: Mapping,
    /// In the order in which they first speak.
    pub speakers: Vec<Speaker>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Speaker {
    pub name: String,
    /// Nothing if the name does not tell, and the mapping has to.
    pub role: Option<Role>,
}
