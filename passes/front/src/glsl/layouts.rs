//! The ids in `layout(...)`.

use super::modes::MODES;
use crate::internal::*;
use nanopass::Keyword;

/// The tag of an id, and whether it takes a value.
fn meaning(name: &str) -> Option<(Tag, bool)> {
    let axis = |prefix, suffix| {
        ["x", "y", "z"].iter().position(|&axis| {
            name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix)) == Some(axis)
        })
    };
    Some(match name {
        "location" => (Tag::Location, true),
        "component" => (Tag::Component, true),
        "index" => (Tag::Index, true),
        "binding" => (Tag::Binding, true),
        "set" => (Tag::Set, true),
        "offset" => (Tag::Offset, true),
        "align" => (Tag::Align, true),
        "constant_id" => (Tag::ConstantId, true),
        "input_attachment_index" => (Tag::Attachment, true),
        "push_constant" => (Tag::PushConstant, false),
        "std140" => (Tag::Rules(Rules::Std140), false),
        "std430" => (Tag::Rules(Rules::Std430), false),
        "scalar" => (Tag::Rules(Rules::Packed), false),
        "row_major" => (Tag::RowMajor(true), false),
        "column_major" => (Tag::RowMajor(false), false),
        _ if let Some(axis) = axis("local_size_", "") => (Tag::LocalSize(axis as u8), true),
        _ if let Some(axis) = axis("local_size_", "_id") => (Tag::LocalSizeId(axis as u8), true),
        _ if let Some(row) = MODES.iter().position(|row| row.name == name) => {
            (Tag::Mode(row as u8), MODES[row].takes_value())
        }
        _ => (
            Tag::Format(Format::from_keyword(name).filter(|&format| format != Format::Unknown)?),
            false,
        ),
    })
}

impl Checker<'_> {
    pub fn layout_id(&mut self, id: &ast::LayoutId, all: &mut Qualifiers) -> Checked {
        let (name, span) = (self.text(id.name.symbol), id.name.span);
        let is_es = self.unit.version.profile == nanoshade_syntax::Profile::Es;
        let Some((tag, takes_value)) =
            meaning(name).or_else(|| meaning(&name.to_ascii_lowercase()).filter(|_| !is_es))
        else {
            return fail!(self, span, "the layout qualifier `{name}` is not supported");
        };
        require!(
            self,
            takes_value == id.value.is_some(),
            span,
            "`{name}` {}",
            if takes_value { "needs a value" } else { "takes no value" }
        );
        let value = id
            .value
            .map_or(Ok(0), |value| self.natural(value, "the value of a layout qualifier"))?;
        require!(
            self,
            tag != Tag::Align || value.is_power_of_two(),
            span,
            "`align` must be a power of two"
        );
        all.set(tag, value, span, Some(id.name.symbol));
        Ok(())
    }
}
