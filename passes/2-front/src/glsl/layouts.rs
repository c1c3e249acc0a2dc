//! The ids in `layout(...)`.

use super::modes::MODES;
use crate::internal::*;

use nanopass::Keyword;

/// How the ids that this compiler lacks begin.
const UNSUPPORTED: &[&str] = &[
    "blend_support",
    "bindless_",
    "bound_",
    "derivative_group",
    "local_size_variable",
    "num_views",
];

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
        "stream" => (Tag::Stream, true),
        "std140" | "shared" | "packed" => (Tag::Rules(Rules::Std140), false),
        "std430" => (Tag::Rules(Rules::Std430), false),
        "scalar" => (Tag::Rules(Rules::Scalar), false),
        "buffer_reference" => (Tag::BufferReference, false),
        "buffer_reference_align" => (Tag::ReferenceAlign, true),
        "shaderrecordext" | "shaderrecordnv" => (Tag::ShaderRecord, false),
        "primitive_culling" => (Tag::PrimitiveCulling, false),
        "descriptor_heap" => (Tag::Heap, false),
        "descriptor_stride" => (Tag::HeapStride, true),
        "xfb_buffer" => (Tag::XfbBuffer, true),
        "xfb_offset" => (Tag::XfbOffset, true),
        "xfb_stride" => (Tag::XfbStride, true),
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

/// What brings an id.
fn feature(tag: Tag) -> Feature {
    match tag {
        Tag::Location => Feature::Locations,
        Tag::Index => Feature::BlendIndices,
        Tag::Binding => Feature::Bindings,
        Tag::Offset => Feature::Offsets,
        Tag::Component | Tag::Align => Feature::EnhancedLayouts,
        Tag::Stream => Feature::Streams,
        Tag::Rules(Rules::Std430) => Feature::Std430,
        Tag::Rules(Rules::Scalar) => Feature::ScalarLayout,
        Tag::BufferReference | Tag::ReferenceAlign => Feature::References,
        Tag::ShaderRecord => Feature::RayTracing,
        Tag::PrimitiveCulling => Feature::PrimitiveCulling,
        Tag::Heap | Tag::HeapStride => Feature::Heaps,
        Tag::XfbBuffer | Tag::XfbOffset | Tag::XfbStride => Feature::Capture,
        Tag::Format(Format::R64i | Format::R64ui) => Feature::LongImages,
        Tag::Rules(_) | Tag::RowMajor(_) => Feature::UniformBlocks,
        Tag::Format(_) => Feature::Images,
        Tag::LocalSize(_) | Tag::LocalSizeId(_) => Feature::Compute,
        Tag::Set | Tag::ConstantId | Tag::Attachment | Tag::PushConstant => Feature::Vulkan,
        // A mode depends on the stage.
        _ => Feature::Always,
    }
}

impl Checker<'_> {
    pub fn layout_id(&mut self, id: &ast::LayoutId, all: &mut Qualifiers) -> Checked {
        let (name, span) = (self.text(id.name.symbol), id.name.span);
        let is_es = self.is_es();
        let Some((tag, takes_value)) =
            meaning(name).or_else(|| meaning(&name.to_ascii_lowercase()).filter(|_| !is_es))
        else {
            require!(
                self,
                !UNSUPPORTED.iter().any(|stem| name.starts_with(stem)),
                span,
                "the layout qualifier `{name}` is not supported"
            );
            return fail!(self, span, "there is no layout qualifier `{name}`");
        };
        self.need_for(feature(tag), name, span)?;
        if all.has(tag) && !matches!(tag, Tag::Rules(_) | Tag::RowMajor(_)) {
            self.need(Feature::RepeatedLayoutIds, span)?;
        }
        if let Some(value) = id.value.filter(|&value| !self.is_literal(value)) {
            self.need(Feature::ComputedLayouts, self.unit[value].span)?;
        }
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
            !matches!(tag, Tag::Align | Tag::ReferenceAlign | Tag::HeapStride)
                || value.is_power_of_two(),
            span,
            "`{name}` must be a power of two"
        );
        require!(
            self,
            tag != Tag::Stream || value < STREAM_LIMIT,
            span,
            "the stream is too high: the limit is {STREAM_LIMIT} streams"
        );
        // These are laid out as `std140` is, but in OpenGL blocks that differ in them do not link.
        let variant =
            ["packed", "std140"].iter().position(|&one| one == name && self.options.glsl.opengl);
        all.set(
            tag,
            variant.map_or(value, |variant| variant as u32 + 1),
            span,
            Some(id.name.symbol),
        );
        Ok(())
    }

    fn is_literal(&self, expr: ExprId) -> bool {
        match self.unit[expr].kind {
            ExprKind::Unary(ast::UnaryOp::Negate, operand) => self.is_literal(operand),
            kind => matches!(kind, ExprKind::Int(_)),
        }
    }
}
