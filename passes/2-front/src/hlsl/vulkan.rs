//! The namespace `vk`, and the SPIR-V that its attributes and types give by number.

use super::templates::TemplateArgument;
use crate::check::foreign::{BUILT_IN, CLASSES, DECORATIONS, with_number};
use crate::internal::*;
use BuiltInFunction::{Generic, Special, Unsupported};
use ast::TypeArgument;
use std::borrow::Cow;

const PER_PRIMITIVE: (Tag, u32) = (Tag::Word(Word::PerPrimitive), 5271);

/// The function of the namespace called `name`.
pub fn intrinsic(name: &str) -> Option<BuiltInFunction> {
    Some(match name.strip_prefix("vk::")? {
        "RawBufferLoad" | "RawBufferStore" => Generic(|c, name, written, arguments, span| {
            c.raw_access(name, written, arguments, span)
        }),
        "static_pointer_cast" | "reinterpret_pointer_cast" => {
            Generic(|c, name, written, arguments, span| {
                c.pointer_cast(name, written, arguments, span)
            })
        }
        "ext_execution_mode" | "ext_execution_mode_id" => Generic(|c, name, _, arguments, span| {
            let mode = c.numbered(arguments, name.ends_with("_id"), span)?;
            c.require(Requirement::Mode(mode));
            Ok(Term::void(span))
        }),
        "ReadClock" => Special(0, read_clock),
        "BufferPointer" => return None,
        _ => Unsupported,
    })
}

fn read_clock(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let op = match MemoryScope::numbered(c.count_argument(site, "a scope")?) {
        Some(MemoryScope::Subgroup) => DriverOp::SubgroupClock,
        Some(MemoryScope::Device) => DriverOp::DeviceClock,
        _ => return fail!(c, site.span, "only the subgroup and the device have a clock"),
    };
    let words = c.b.emit(DriverCall { op, operands: Box::default(), payload: None });
    Ok(Term::value(U64, c.b.repack(U64, *words.first().ok_or(Reported)?), site.span))
}

impl<'u> Checker<'u> {
    /// Whether a path is `vk::name`, and the shader declares no such thing.
    #[inline]
    pub fn is_of_vulkan(&self, path: ast::Path) -> bool {
        let is_vk = |scope: &ast::Name| &self.unit[*scope] == "vk";
        self.policy.has_paths
            && matches!(&self.unit[path.scopes], [scope] | [_, scope] if is_vk(scope))
            && self.names.meaning(path.at).is_none()
    }

    /// The name under which the language may know what a path stands for.
    #[inline]
    pub fn spelled(&self, path: ast::Path) -> Cow<'u, str> {
        let name = self.text(path.name);
        if self.is_of_vulkan(path) { format!("vk::{name}").into() } else { name.into() }
    }

    pub fn vulkan_constant(&mut self, name: &str, span: Span) -> Checked<Term> {
        match super::constants::named(&format!("vk::{name}")) {
            Some(value) => Ok(self.literal_term(value.into(), span)),
            None => fail!(self, span, "`vk::{name}` is not supported"),
        }
    }

    /// A number, and operands that are the ids of constants if they `are_ids`.
    fn numbered(&mut self, arguments: &[ExprId], are_ids: bool, span: Span) -> Checked<Numbered> {
        let Some((&number, operands)) = arguments.split_first() else {
            return fail!(self, span, "this needs a number of SPIR-V");
        };
        let number = self.natural(number, "a number of SPIR-V")?;
        Ok(Numbered {
            number,
            operands: self
                .all(operands, |this, &operand| this.foreign_constant(operand, are_ids))?,
        })
    }

    /// Reads an attribute whose name starts with `ext_`.
    pub(super) fn spirv_attribute(
        &mut self,
        &ast::Attribute { path, span, arguments }: &ast::Attribute,
        all: &mut Qualifiers,
    ) -> Checked {
        let (name, arguments) = (self.text(path.name), &self.unit[arguments]);
        let mut set = |tag: Tag, value| {
            all.set(tag, value, span, Some(path.name));
            Ok(())
        };
        let said = match (name, arguments) {
            ("ext_reference", []) => return set(Word::SpirvByReference.into(), 0),
            ("ext_literal", []) => return set(Word::SpirvLiteral.into(), 0),
            ("ext_extension", &[text]) => {
                Said::Needs(Requirement::Extension(self.spirv_text(text)?))
            }
            ("ext_capability", &[number]) => {
                Said::Needs(Requirement::Capability(self.natural(number, "a capability")?))
            }
            ("ext_storage_class", &[number]) => {
                Said::Class(self.natural(number, "a storage class")?)
            }
            ("ext_instruction", &[opcode] | &[opcode, _]) => {
                let set = arguments
                    .get(1)
                    .map(|&set| self.spirv_text(set))
                    .transpose()?
                    .filter(|set| !set.is_empty());
                let opcode = self.natural(opcode, "an opcode")?;
                require!(
                    self,
                    set.is_some() || opcode <= u16::MAX.into(),
                    span,
                    "an opcode has 16 bits"
                );
                Said::Instruction(opcode, set)
            }
            ("ext_builtin_input" | "ext_builtin_output", &[number]) => {
                let (built_in, (_, class)) = (
                    self.natural(number, "a built-in")?,
                    CLASSES[if name.ends_with("input") { 1 } else { 2 }],
                );
                self.say(Said::Class(class), all, span, path.name);
                Said::Decoration(with_number(BUILT_IN, Some(built_in)))
            }
            ("ext_decorate" | "ext_decorate_id" | "ext_decorate_string", _) => {
                let decoration = self.numbered(arguments, name.ends_with("_id"), span)?;
                // What the language can say itself applies wherever the language's word does.
                match (
                    DECORATIONS
                        .iter()
                        .chain([&PER_PRIMITIVE])
                        .find(|row| row.1 == decoration.number),
                    &decoration.operands[..],
                ) {
                    (Some(&(tag @ Tag::Word(_), _)), []) => return set(tag, 0),
                    (Some(&(tag, _)), [ForeignOperand::Literal(value)]) => {
                        return set(tag, value.bits());
                    }
                    _ => Said::Decoration(decoration),
                }
            }
            _ => return fail!(self, span, "`vk::{name}` is not supported with these arguments"),
        };
        self.say(said, all, span, path.name);
        Ok(())
    }

    /// The type of the namespace called `name`.
    pub(super) fn vulkan_type(
        &mut self,
        name: &str,
        arguments: &[TypeArgument],
        span: Span,
    ) -> Option<Checked<Type>> {
        // The size and the alignment of a `SpirvType` only matter in a buffer, which takes no such type.
        let skipped = match name.strip_prefix("vk::")? {
            "BufferPointer" => return Some(self.pointer_type(arguments, span)),
            "SpirvOpaqueType" => 1,
            "SpirvType" => 3,
            _ => return None,
        };
        let mut declare = || {
            require!(self, arguments.len() >= skipped, span, "too few arguments for `{name}`");
            let number = self.counted_argument(&arguments[0], span)?;
            require!(self, number <= u16::MAX.into(), span, "an opcode has 16 bits");
            let operands = self
                .all(&arguments[skipped..], |this, operand| this.type_operand_of(operand, span))?;
            Ok(Type::Foreign(
                self.types.foreign.insert_full(Numbered { number, operands }).0 as u32,
            ))
        };
        Some(declare())
    }

    /// A type, a `vk::integral_constant<T, value>`, or a `vk::Literal` of that.
    fn type_operand_of(&mut self, operand: &TypeArgument, span: Span) -> Checked<ForeignOperand> {
        let TypeArgument::Type(written) = operand else {
            return fail!(self, span, "a number here must be a `vk::integral_constant`");
        };
        if let ast::TypeKind::Named(path, arguments) = &written.ty.kind {
            match (&*self.spelled(*path), &arguments[..]) {
                ("vk::integral_constant", [ty, value])
                    if let (Some(scalar), TemplateArgument::Value(value)) =
                        (self.type_argument(ty)?.0.scalar(), self.template_argument(value)?) =>
                {
                    return Ok(ForeignOperand::Constant(Arc::new(Spec::Literal(
                        value.convert(scalar).ok_or(Reported)?,
                    ))));
                }
                ("vk::Literal", [inner])
                    if let ForeignOperand::Constant(spec) =
                        self.type_operand_of(inner, span)?
                        && let Spec::Literal(literal) = *spec =>
                {
                    return Ok(ForeignOperand::Literal(literal));
                }
                _ => {}
            }
        }
        let (ty, _) = self.written_type(&written.ty)?;
        require!(self, ty != Type::Void, span, "an operand cannot be `void`");
        Ok(ForeignOperand::Type(if ty.is_object() {
            self.lower_resource(ty)
        } else {
            self.lower_exposed(ty)
        }))
    }
}
