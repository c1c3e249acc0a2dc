//! How the IR's own types are written in JSON.

use nanopass::Keyword;
use nanoshade_ir::{Dimension, Literal};
use serde::ser::{SerializeMap, Serializer};

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub fn keyword<S: Serializer>(value: &impl Keyword, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&value.keyword())
}

pub fn optional_keyword<S: Serializer>(
    value: &Option<impl Keyword>,
    to: S,
) -> Result<S::Ok, S::Error> {
    to.serialize_some(&value.as_ref().map(Keyword::keyword))
}

pub fn dimension<S: Serializer>(dimension: &Dimension, to: S) -> Result<S::Ok, S::Error> {
    match dimension {
        Dimension::D1 => to.serialize_str("1d"),
        Dimension::D2 => to.serialize_str("2d"),
        Dimension::D3 => to.serialize_str("3d"),
        other => keyword(other, to),
    }
}

/// JSON has no infinity or NaN, so those are strings of IR text.
pub fn typed_literal<S: Serializer>(literal: &Literal, to: S) -> Result<S::Ok, S::Error> {
    let text = literal.to_string();
    let value = serde_json::from_str(text.trim_end_matches(['u', 'l', 'f']));
    let mut entries = to.serialize_map(Some(2))?;
    entries.serialize_entry("scalar", &literal.scalar().keyword())?;
    entries.serialize_entry("value", &value.unwrap_or(serde_json::Value::String(text)))?;
    entries.end()
}
