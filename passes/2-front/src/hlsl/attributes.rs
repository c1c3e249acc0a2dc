//! What HLSL says around a declaration: `[[vk::...]]` before it, and what follows its colons.

use super::semantics::vulkan_built_in;
use crate::internal::*;
use nanopass::Keyword;

/// The attributes that take numbers, with what each number sets. The first is not optional.
fn numbered(name: &str) -> Option<&'static [Tag]> {
    Some(match name {
        "binding" => &[Tag::Binding, Tag::Set],
        "counter_binding" => &[Tag::CounterBinding],
        "location" => &[Tag::Location],
        "index" => &[Tag::Index],
        "offset" => &[Tag::Offset],
        "constant_id" => &[Tag::ConstantId],
        "input_attachment_index" => &[Tag::Attachment],

        _ => return None,
    })
}

/// What an attribute with no arguments sets.
fn flag(name: &str) -> Option<Tag> {
    Some(match name {
        "push_constant" => Tag::PushConstant,
        "shader_record_ext" | "shader_record_nv" => Tag::ShaderRecord,
        "combinedImageSampler" => Tag::Combined,
        _ => return None,
    })
}

/// The attributes that are read with an entry point, or that change nothing.
#[rustfmt::skip]
const OF_FUNCTIONS: [&str; 15] = [
    "numthreads", "earlydepthstencil", "shader", "rootsignature", "noinline", "maxvertexcount",
    "instance", "domain", "partitioning", "outputtopology", "outputcontrolpoints",
    "patchconstantfunc", "maxtessfactor", "wavesize", "waveopsincludehelperlanes",
];

/// DXC spells a few formats in its own way.
fn format_named(name: &str) -> Option<Format> {
    Format::from_keyword(
        &name
            .replace("snorm", "_snorm")
            .replace("rgb10a2", "rgb10_a2")
            .replace("r11g11b10f", "r11f_g11f_b10f"),
    )
}

impl Checker<'_> {
    /// Reads an attribute of a declaration, and says whether it is known. Those of an entry point are read with it.
    pub(super) fn attribute(
        &mut self,
        attribute: &ast::Attribute,
        all: &mut Qualifiers,
    ) -> Checked<bool> {
        if matches!(&self.unit[attribute.path.scopes], [scope] if &self.unit[*scope] == "vk") {
            return self.vulkan_attribute(attribute, all).map(|()| true);
        }
        Ok(OF_FUNCTIONS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(self.text(attribute.path.name))))
    }

    fn vulkan_attribute(
        &mut self,
        attribute @ &ast::Attribute { path, span, arguments }: &ast::Attribute,
        all: &mut Qualifiers,
    ) -> Checked {
        let (name, arguments) = (self.text(path.name), &self.unit[arguments]);
        match (name, flag(name)) {
            _ if name.starts_with("ext_") => return self.spirv_attribute(attribute, all),
            // Those for an entry point are read with it, and a pointer is always taken to have aliases.
            ("post_depth_coverage" | "depth_unchanged" | "aliased_pointer", _) => return Ok(()),
            (_, Some(tag)) => {
                require!(
                    self,
                    arguments.is_empty(),
                    span,
                    "`vk::{name}` has the wrong number of arguments"
                );
                all.set(tag, 0, span, Some(path.name));
                return Ok(());
            }
            _ => {}
        }
        if let Some(tags) = numbered(name) {
            require!(
                self,
                (1..=tags.len()).contains(&arguments.len()),
                span,
                "`vk::{name}` has the wrong number of arguments"
            );
            for (&tag, &argument) in tags.iter().zip(arguments) {
                all.set(
                    tag,
                    self.natural(argument, "the argument of an attribute")?,
                    span,
                    Some(path.name),
                );
            }
            return Ok(());
        }
        require!(
            self,
            matches!(name, "builtin" | "image_format"),
            span,
            "the attribute `vk::{name}` is not supported"
        );
        let text = match *arguments {
            [only] if let ExprKind::String(text) = self.unit[only].kind => self.text(text),
            _ => return fail!(self, span, "`vk::{name}` takes one string"),
        };
        match if name == "builtin" {
            vulkan_built_in(text).map(Tag::BuiltIn)
        } else {
            format_named(text).map(Tag::Format)
        } {
            Some(tag) => all.set(tag, 0, span, Some(path.name)),
            None => return fail!(self, span, "`vk::{name}(\"{text}\")` is not supported"),
        }
        Ok(())
    }

    /// Adds a declaration's semantic, `register` and `packoffset` to its qualifiers.
    pub fn after_colons(
        &mut self,
        mut all: Qualifiers,
        bindings: &[ast::Binding],
    ) -> Checked<Qualifiers> {
        let mut registers = Vec::new();
        for binding in bindings {
            match *binding {
                ast::Binding::Semantic(name) => {
                    all.set(Tag::Semantic(name.symbol), 0, name.span, Some(name.symbol))
                }
                ast::Binding::Bits(width) => {
                    let span = self.unit[width].span;
                    self.for_fxc(false, span, "bit-fields need HLSL 2021")?;
                    all.set(
                        Tag::Bits,
                        self.natural(width, "the width of a bit-field")?,
                        span,
                        None,
                    );
                }
                ast::Binding::PackOffset { span, register, component } => {
                    all.set(Tag::PackOffset, 0, span, None);
                    all.set(
                        Tag::Offset,
                        register.saturating_mul(16).saturating_add(4 * component),
                        span,
                        None,
                    );
                }
                ast::Binding::Register(register) => {
                    let profile = register.profile.map(|profile| self.text(profile.symbol));
                    let is_for_us = profile.is_none_or(|profile| self.is_for_this_stage(profile));
                    if let Some((class, number)) = register.slot {
                        let number = number.saturating_add_signed(
                            register.offset.map_or(Ok(0), |offset| self.register_offset(offset))?,
                        );
                        registers.push((profile, class, number, register.span));
                        if is_for_us && (profile.is_some() || !all.has(Tag::Register(class))) {
                            all.set(Tag::Register(class), number, register.span, None);
                        }
                    }
                    register
                        .space
                        .filter(|_| is_for_us)
                        .into_iter()
                        .for_each(|space| all.set(Tag::Space, space, register.span, None));
                }
            }
        }
        self.allow_registers(&registers).map(|()| all)
    }

    fn register_offset(&mut self, offset: ExprId) -> Checked<i32> {
        let term = self.folded(|this| this.initializer(I32.into(), offset))?;
        match self.literal(term) {
            Some(Literal::I32(offset)) => Ok(offset),
            _ => fail!(self, term.span, "the offset of a register must be a constant"),
        }
    }

    /// Whether a profile such as `ps` or `ps_5_0` is the shader's. With no shader model any version is.
    pub(super) fn is_for_this_stage(&self, profile: &str) -> bool {
        let prefix = match self.stage {
            Stage::Vertex => "vs",
            Stage::TessControl => "hs",
            Stage::TessEvaluation => "ds",
            Stage::Geometry => "gs",
            Stage::Fragment => "ps",
            Stage::Compute => "cs",
            Stage::Task => "as",
            Stage::Mesh => "ms",
            _ => "lib",
        };
        let version = self
            .options
            .hlsl
            .shader_model
            .map(|model| model.version())
            .map(|(major, minor)| format!("_{major}_{minor}"));
        profile
            .strip_prefix(prefix)
            .is_some_and(|rest| rest.is_empty() || version.is_none_or(|version| rest == version))
    }

    /// Whether a matrix that is declared here and names no majority is `row_major`.
    pub fn packs_rows(&self) -> bool {
        self.hlsl.packs_rows.unwrap_or(self.options.hlsl.row_major)
    }

    pub fn hlsl_pragma(&mut self, name: ast::Name, tokens: &[ast::Name]) {
        if &self.unit[name] == "pack_matrix" {
            match tokens.get(1).map(|&word| &self.unit[word]) {
                Some(word @ ("row_major" | "column_major")) => {
                    self.hlsl.packs_rows = Some(word == "row_major")
                }
                _ => self
                    .diagnostics
                    .warning(name.span, "`pack_matrix` takes `row_major` or `column_major`"),
            }
        }
    }

    /// Gives a member that names no majority the one that is in force where it is declared.
    pub fn with_majority(&self, mut field: Field) -> Field {
        if field.qualifiers.row_major().is_none() {
            field.qualifiers.set(Tag::RowMajor(!self.packs_rows()), 0, field.name.span, None);
        }
        field
    }
}
