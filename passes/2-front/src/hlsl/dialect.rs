//! HLSL's answers to the checker.

use super::{conversions, operators, samplers, types};
use crate::Options;
use crate::internal::*;
use crate::resolve::ScopeRules;
use ast::{BinaryOp, FloatSuffix, IntSize};
use first::{Clash, Sharing};
use nanopass::IrInfo;

pub struct Hlsl;

impl Dialect for Hlsl {
    fn policy(&self, options: &Options) -> Policy {
        let (is_2021, shader_model) = (options.hlsl_2021, options.hlsl.shader_model);
        Policy {
            scopes: ScopeRules {
                loop_variables_leak: !is_2021,
                loop_bodies_are_scopes: true,
                structs_are_scopes: true,
                functions_hide_overloads: true,
            },
            has_paths: true,
            links_by_name: false,
            mixes_stages: true,
            short_circuits: is_2021,
            converts_any_scalar: true,
            evaluates_index_first: shader_model.is_some(),
            alphabets: &["xyzw", "rgba"],
            has_loose_matrices: true,
            propagates_constants: true,
            has_computed_constants: true,
            has_resource_variables: true,
            passes_shared_memory_in_place: true,
            has_loose_parameters: true,
            ranks_by_total: true,
            // The shader's own overload wins if it fits at all, but in HLSL 2021 only if it fits in shape.
            distant_costs: if is_2021 { RESHAPE | BROADCAST | TRUNCATE } else { 0 },
            calls_past_variables: true,
            has_wide_literals: shader_model.is_none()
                && (is_2021 || options.conventions == crate::Conventions::Dxc),
            returns_void: shader_model.is_none(),
            has_empty_cases: true,
            bounds_unrolled_loops: true,
            has_rising_offsets: false,
            fills_from_the_end: true,
            shader_model,
        }
    }

    fn ir(&self) -> &'static IrInfo {
        IrInfo::of::<first::irs::Hlsl>()
    }

    fn header(&self, stage: Stage) -> Header {
        Header { stage, demotes: stage == Stage::Fragment, hlsl: true, ..Header::default() }
    }

    /// HLSL has no versions that lack what GLSL's do.
    fn has(&self, _: &Checker, _: Feature) -> bool {
        true
    }

    fn begin_stage(&self, c: &mut Checker) {
        c.hlsl.has_legacy_samplers = samplers::are_named(c.unit);
        c.begin_for_dxc();
    }

    fn item<'u>(&self, c: &mut Checker<'u>, item: &'u ast::Item) {
        c.hlsl_item(item, None);
    }

    fn pragma(&self, c: &mut Checker, name: ast::Name, tokens: &[ast::Name]) {
        c.hlsl_pragma(name, tokens);
    }

    fn finish_file(&self, c: &mut Checker) {
        c.check_bodies(true);
    }

    fn finish_stage(&self, c: &mut Checker, _: Span) {
        // An error is reported by now, and the entry point does not depend on it.
        let _ = c.finish_global_uniforms();
        c.allow_numbering();
    }

    fn entry(&self, c: &mut Checker, function: usize) -> Checked {
        c.hlsl_entry(function).map(|()| c.link_counters())
    }

    fn type_name(&self, ty: Type) -> String {
        types::type_name(ty)
    }

    fn built_in_type(
        &self,
        c: &mut Checker,
        name: &str,
        arguments: &[ast::TypeArgument],
        span: Span,
    ) -> Option<Checked<(Type, Qualifiers)>> {
        Some(
            c.hlsl_type(name, arguments, span)?
                .and_then(|ty| Ok((ty, c.built_in_qualifiers(ty, name, arguments, span)?))),
        )
    }

    fn type_operand(&self, c: &mut Checker, written: &ast::QualifiedType) -> Checked<Type> {
        Ok(c.qualified_type(written, &[])?.0)
    }

    fn struct_type(&self, c: &mut Checker, definition: &ast::Struct, span: Span) -> Checked<Type> {
        c.hlsl_struct(definition, definition.name.map(|name| c.text(name.symbol)), span)
    }

    fn finish_struct(&self, c: &mut Checker, definition: &ast::Struct, ty: Type) {
        if !c.names.is_nested(definition) {
            c.declare_methods(definition, ty);
        }
    }

    fn other_member(&self, c: &mut Checker, member: &ast::Item) -> Checked {
        c.other_member(member)
    }

    fn other_local<'u>(&self, c: &mut Checker<'u>, item: &'u ast::Item) -> Checked {
        match *item {
            ast::Item::Using(path, is_namespace, span) => c.using(path, is_namespace, span),
            ast::Item::Assertion(arguments, span) => c.assertion(&c.unit[arguments], span),
            _ => fail!(c, item.span(), "this cannot be declared inside a function"),
        }
    }

    fn foreign_variables(&self, c: &mut Checker, variables: &ast::Variables) -> bool {
        c.effect_variables(variables) || c.forward_declaration(variables, false)
    }

    fn complete_field(&self, c: &Checker, field: Field) -> Field {
        c.with_majority(field)
    }

    fn attribute(
        &self,
        c: &mut Checker,
        attribute: &ast::Attribute,
        all: &mut Qualifiers,
    ) -> Checked<bool> {
        c.attribute(attribute, all)
    }

    /// Direct3D numbers each class of register apart, so for it nothing collides.
    fn binding_rules(&self, c: &Checker) -> (Sharing, Clash) {
        (
            Sharing::Any,
            if c.options.hlsl.for_direct3d { Clash::Move } else { Clash::WarnOfRegister },
        )
    }

    fn allows(&self, declared: Declared, tag: Tag) -> bool {
        use Word::*;
        let is_of_interface = tag.is_interpolation()
            || matches!(
                tag,
                Tag::Semantic(_)
                    | Tag::Location
                    | Tag::Index
                    | Tag::Component
                    | Tag::BuiltIn(_)
                    | Tag::Word(Word::PerPrimitive | Word::Flat | Word::Invariant)
            );
        match declared {
            Declared::Anything => {
                matches!(tag, Tag::RowMajor(_) | Tag::Word(RowMajor | ColumnMajor) | Tag::Counted)
            }
            Declared::Local => {
                matches!(tag, Tag::Word(Static | Volatile | GloballyCoherent) | Tag::Uniforms(_))
            }
            Declared::Field => {
                is_of_interface
                    || matches!(
                        tag,
                        Tag::Word(Const | GloballyCoherent) | Tag::Offset | Tag::BitField(_)
                    )
            }
            Declared::Parameter => {
                is_of_interface
                    || tag.is_memory()
                    || matches!(
                        tag,
                        Tag::Word(Uniform | Point | Line | Triangle | LineAdj | TriangleAdj)
                            | Tag::Register(_)
                            | Tag::Word(
                                Word::Vertices
                                    | Word::Indices
                                    | Word::Primitives
                                    | Word::Payload
                                    | Word::SpirvByReference
                                    | Word::SpirvLiteral
                            )
                            | Tag::Uniforms(_)
                    )
            }
            Declared::Function => {
                is_of_interface
                    || matches!(
                        tag,
                        Tag::Word(Const | Static | Inline | Export)
                            | Tag::Spirv(_)
                            | Tag::Uniforms(_)
                    )
            }
            Declared::Resource => {
                matches!(
                    tag,
                    Tag::Word(Coherent | Const | Extern | Shared | GloballyCoherent)
                        | Tag::Combined
                )
            }
        }
    }

    fn allow_function(
        &self,
        c: &mut Checker,
        syntax: &ast::Function,
        result: Type,
        _: &[Parameter],
    ) -> Checked {
        let span = syntax.name.span;
        c.allow_operator(syntax.name)?;
        c.for_fxc(
            result != Type::Void || syntax.bindings.is_empty(),
            span,
            "a `void` function cannot have a semantic",
        )?;
        c.for_fxc(
            syntax.scopes.is_empty() || syntax.body.is_some(),
            span,
            "a method outside its struct needs a body",
        )
    }

    fn allow_name(&self, c: &mut Checker, name: ast::Name) -> Checked {
        c.allow_hlsl_name(name)
    }

    fn integer(&self, c: &mut Checker, literal: ast::IntLiteral, span: Span) -> Checked<Term> {
        let is_typed = c.options.hlsl.dxc.has_typed_literals;
        let is_long = literal.size == IntSize::LongLong
            || (is_typed && literal.size == IntSize::Long)
            || literal.value > u32::MAX.into();
        let is_untyped =
            literal.size == IntSize::Plain && !literal.unsigned && !is_typed && !c.is_fxc();
        if is_long && !c.is_fxc() {
            let scalar =
                if literal.unsigned || literal.value > i64::MAX as u64 { U64 } else { I64 };
            return Ok(match is_untyped && scalar == I64 {
                true => c.untyped_integer(scalar, literal.value as i64, span),
                false => c.literal_term(Literal::from_cell(scalar, literal.value), span),
            });
        }
        let bits = c.word_of(literal, literal.size != IntSize::LongLong, span)?;
        if is_untyped && (c.policy.has_wide_literals || bits < 1 << 31) {
            return Ok(c.untyped_integer(
                if bits < 1 << 31 { I32 } else { U32 },
                bits.into(),
                span,
            ));
        }
        // As in fxc, a decimal is signed however large it is. 2147483648 is there to be negated.
        let wraps = !literal.unsigned && literal.decimal && bits > 1 << 31 && !c.options.hlsl_2021;
        if wraps {
            c.diagnostics.warning(
                span,
                format!("{bits} is the `int` {}; `{bits}u` is unsigned", bits as i32),
            );
        }
        let is_unsigned =
            literal.unsigned || (!wraps && bits > (1 << 31) - u32::from(!literal.decimal));
        Ok(c.literal_term(Literal::new(if is_unsigned { U32 } else { I32 }, bits), span))
    }

    fn float(&self, c: &mut Checker, literal: ast::FloatLiteral, span: Span) -> Checked<Term> {
        Ok(match literal.suffix {
            FloatSuffix::Double => c.literal_term(Literal::double(literal.value), span),
            FloatSuffix::Plain if !c.options.hlsl.dxc.has_typed_literals => {
                c.untyped_float(literal.single, literal.value, span)
            }
            FloatSuffix::Half
                if let Some(half) = Literal::double(literal.value)
                    .convert(F16)
                    .filter(|_| c.options.hlsl.has_16_bit_types) =>
            {
                c.literal_term(half, span)
            }
            _ => c.literal_term(literal.single.into(), span),
        })
    }

    fn implied_name(&self, c: &mut Checker, symbol: Symbol, span: Span) -> Option<Checked<Term>> {
        let constant = super::constants::named(c.text(symbol)).filter(|_| !c.is_fxc());
        constant
            .map(|value| c.literal_term(value.into(), span))
            .or_else(|| c.implied_name(c.text(symbol), span))
            .map(Ok)
    }

    fn conversion_cost(&self, c: &Checker, from: Type, to: Type) -> Option<u32> {
        conversions::cost(c, from, to)
    }

    fn common_number(&self, left: Number, right: Number) -> Option<Number> {
        conversions::common_number(left, right)
    }

    fn binary(
        &self,
        c: &mut Checker,
        operator: BinaryOp,
        operands: [Term; 2],
        span: Span,
    ) -> Option<Checked<Term>> {
        operators::binary(c, operator, operands, span)
    }

    fn construct(
        &self,
        c: &mut Checker,
        ty: Type,
        parts: &[Term],
        span: Span,
    ) -> Option<Checked<Term>> {
        match (ty, parts) {
            (Type::Reference(_), _) => Some(c.at_address(ty, parts, span)),
            (Type::Number(number), _) => Some(c.number_of(number, parts, span)),
            (_, &[only]) if only.ty == ty || matches!(only.ty, Type::Descriptor { .. }) => {
                Some(c.cast(only, ty, span))
            }
            _ => None,
        }
    }

    fn initializer_list(
        &self,
        c: &mut Checker,
        ty: Type,
        expr: ExprId,
        _: &[ExprId],
    ) -> Checked<Term> {
        c.flattened_list(ty, expr)
    }

    fn member(
        &self,
        c: &mut Checker,
        base: Term,
        name: Symbol,
        span: Span,
    ) -> Option<Checked<Term>> {
        c.hlsl_member(base, name, span)
    }

    fn compound_index(
        &self,
        c: &mut Checker,
        base: ExprId,
        index: ExprId,
        span: Span,
    ) -> Option<Checked<Term>> {
        c.descriptor(base, index, span).or_else(|| c.indexed_level(base, index, span))
    }

    fn index(
        &self,
        c: &mut Checker,
        base: Term,
        index: Term,
        _: ExprId,
        span: Span,
    ) -> Option<Checked<Term>> {
        match base.ty {
            Type::Image(image, texel) => Some(c.texel(base, image, texel.lanes, index, span)),
            Type::Buffer(BufferClass { raw: false, .. }, id) => {
                Some(c.element(Term { ty: Type::Array(id), ..base }, index, span))
            }
            _ => c.overloaded("[]", &[base, index], span),
        }
    }

    fn method(
        &self,
        c: &mut Checker,
        object: ExprId,
        name: Symbol,
        written: Option<&[ast::TypeArgument]>,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<Term> {
        c.method(object, name, written, arguments, span)
    }

    fn has_atomics_on(&self, c: &Checker, scalar: Scalar) -> bool {
        matches!(scalar, I64 | U64) && !c.is_fxc()
    }

    fn built_in_function(&self, c: &Checker, name: &str) -> Option<(BuiltInFunction, Feature)> {
        Some((super::intrinsics::intrinsic(name, c.policy.shader_model)?, Feature::Always))
    }

    fn instance(&self, c: &Checker, row: &Row, arguments: &[Number]) -> Option<Number> {
        let pairs = || row.parameters.iter().copied().zip(arguments.iter().copied());
        let has = |is_of: fn(Shape) -> bool| arguments.iter().any(|number| is_of(number.shape));
        let is_exact = |(takes, from): (Takes, Number)| match takes {
            Takes::Lane => from.shape.count() == 1 || row.fixed_shape().is_none(),
            Takes::Just(_, 4) => matches!(from.shape, Shape::Scalar | Shape::Vector(4)),
            _ => !row.keeps_bits || row.scalars.contains(&from.scalar),
        };
        let mixes = has(Shape::is_matrix)
            && (has(|shape| matches!(shape, Shape::Vector(_))) || !row.by_lane);
        if c.is_fxc() && (mixes || !pairs().all(is_exact)) {
            return None;
        }
        let mut generic = pairs()
            .filter(|(takes, _)| matches!(takes, Takes::Same | Takes::Either))
            .map(|(_, number)| number);
        let first = generic.next().unwrap_or(arguments[0]);
        let common = generic.try_fold(first, conversions::common_number)?;
        let only = || row.scalars().next().filter(|_| row.scalars().count() == 1);
        let is_own = row.scalars.contains(&common.scalar)
            && (!c.is_fxc() || row.scalars().any(|scalar| scalar == common.scalar));
        let wider = || {
            row.scalars()
                .find(|&scalar| conversions::rank(scalar) >= conversions::rank(common.scalar))
        };
        let scalar = is_own.then_some(common.scalar).or_else(wider).or_else(only)?;
        let generic = common.of(scalar).shaped(row.fixed_shape().unwrap_or(common.shape));
        ((row.by_lane || !generic.shape.is_grid())
            && c.fits_row(row, arguments, generic, generic.shape))
        .then_some(generic)
    }
}
