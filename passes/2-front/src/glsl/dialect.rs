//! GLSL's answers to the checker.

use super::{Feature, functions, link, types};
use crate::Options;
use crate::internal::*;
use crate::resolve::ScopeRules;
use ast::{BinaryOp, FloatSuffix, IntSize};
use first::{Clash, Sharing};
use nanopass::IrInfo;

pub struct Glsl;

impl Dialect for Glsl {
    fn policy(&self, options: &Options) -> Policy {
        Policy {
            scopes: ScopeRules {
                loop_variables_leak: false,
                loop_bodies_are_scopes: false,
                structs_are_scopes: false,
                functions_hide_overloads: false,
            },
            has_paths: false,
            links_by_name: true,
            mixes_stages: false,
            short_circuits: true,
            converts_any_scalar: false,
            evaluates_index_first: false,
            alphabets: &["xyzw", "rgba", "stpq"],
            has_loose_matrices: false,
            propagates_constants: false,
            has_computed_constants: false,
            has_resource_variables: false,
            passes_shared_memory_in_place: false,
            has_loose_parameters: false,
            ranks_by_total: false,
            distant_costs: u32::MAX,
            calls_past_variables: false,
            has_wide_literals: false,
            returns_void: false,
            has_empty_cases: false,
            bounds_unrolled_loops: false,
            // For Vulkan only an overlap is an error.
            has_rising_offsets: options.glsl.opengl,
            fills_from_the_end: false,
            shader_model: None,
        }
    }

    fn ir(&self) -> &'static IrInfo {
        IrInfo::of::<first::irs::Glsl>()
    }

    fn header(&self, stage: Stage) -> Header {
        Header { stage, ..Header::default() }
    }

    fn has(&self, c: &Checker, feature: Feature) -> bool {
        c.is_in_version(feature) || c.is_peeking()
    }

    fn misfits(&self, files: &[File], options: &Options) -> Vec<Diagnostic> {
        link::misfits(files, options)
    }

    fn begin_stage(&self, c: &mut Checker) {
        c.count_vertices();
    }

    fn item<'u>(&self, c: &mut Checker<'u>, item: &'u ast::Item) {
        match item {
            ast::Item::Function(function) => c.function(function),
            ast::Item::Directive(directive) => return c.directive(directive),
            ast::Item::Broken(..) => {}
            _ => c.starting(|c| c.glsl_global(item)),
        }
        c.file.has_declarations = true;
    }

    fn pragma(&self, c: &mut Checker, name: ast::Name, tokens: &[ast::Name]) {
        c.glsl_pragma(name, tokens);
    }

    fn finish_file(&self, c: &mut Checker) {
        c.finish_file();
    }

    fn finish_stage(&self, c: &mut Checker, start: Span) {
        c.finish_stage(start);
    }

    fn entry(&self, c: &mut Checker, function: usize) -> Checked {
        c.glsl_entry(function)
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
        let ty = if arguments.is_empty() {
            c.glsl_type(name, span)?
        } else {
            c.cooperative_type(arguments, span)
        };
        Some(ty.map(|ty| (ty, Qualifiers::default())))
    }

    fn type_operand(&self, c: &mut Checker, written: &ast::QualifiedType) -> Checked<Type> {
        Ok(c.written_type(&written.ty)?.0)
    }

    fn struct_type(&self, c: &mut Checker, definition: &ast::Struct, span: Span) -> Checked<Type> {
        let fields = c.fields(&definition.members)?;
        require!(c, !fields.is_empty(), span, "a struct needs a member");
        c.all(&fields, |c, field| c.allow_glsl_name(field.name))?;
        c.struct_from(definition.name.map(|name| c.text(name.symbol)), fields, span)
    }

    fn other_local<'u>(&self, c: &mut Checker<'u>, item: &'u ast::Item) -> Checked {
        match item {
            ast::Item::Function(function) if function.body.is_none() => {
                c.need(Feature::LocalPrototypes, item.span())?;
                c.declare_function(function, None).map(drop)
            }
            ast::Item::Precision(precision) => c.default_precision(precision),
            ast::Item::Qualify(qualifiers, names) if !names.is_empty() => {
                let qualifiers = c.qualifiers(qualifiers, &[])?;
                c.allow(&qualifiers, "a variable inside a function", |_| false)?;
                c.qualify_names(&qualifiers, names)
            }
            _ => fail!(c, item.span(), "this cannot be declared inside a function"),
        }
    }

    fn settle_length(&self, c: &mut Checker, declared: &mut Field) -> Checked {
        c.settle_length(c.variable_owner(declared.name), declared)
    }

    fn merge_variable(
        &self,
        c: &mut Checker,
        declared: &Field,
        initial: Option<Initializer>,
        make: &dyn Fn(&mut Checker) -> Checked<Term>,
    ) -> Checked<Term> {
        match initial.filter(|_| c.is_at_top()) {
            Some(initial) => c.global_of_stage(declared, None, initial, |c| make(c)),
            None => c.redeclared_array(declared)?.map_or_else(|| make(c), Ok),
        }
    }

    /// In OpenGL each kind has numbers of its own, and the application may rebind each resource alone.
    fn binding_rules(&self, c: &Checker) -> (Sharing, Clash) {
        match c.options.glsl.opengl {
            true => (Sharing::Nothing, Clash::Move),
            false => {
                (Sharing::SameClass, if c.lacks_reflection() { Clash::Refuse } else { Clash::Warn })
            }
        }
    }

    fn allow_name(&self, c: &mut Checker, name: ast::Name) -> Checked {
        c.allow_glsl_name(name)
    }

    fn allow_words(&self, c: &mut Checker, written: &[ast::Qualifier]) -> Checked {
        c.allow_words(written)
    }

    fn allow_function(
        &self,
        c: &mut Checker,
        syntax: &ast::Function,
        result: Type,
        parameters: &[Parameter],
    ) -> Checked {
        c.allow_function(syntax, result, parameters)
    }

    fn integer(&self, c: &mut Checker, literal: ast::IntLiteral, span: Span) -> Checked<Term> {
        let (signed, feature) = match literal.size {
            IntSize::Plain => {
                (I32, if literal.unsigned { Feature::Unsigned } else { Feature::Always })
            }
            IntSize::Short => (I16, Feature::StoredShorts),
            IntSize::Long | IntSize::LongLong => (I64, Feature::Longs),
        };
        c.need(feature, span)?;
        let fits = literal.value.checked_shr(signed.bits()).is_none_or(|rest| rest == 0);
        require!(c, fits, span, "this integer does not fit in {} bits", signed.bits());
        Ok(c.literal_term(
            Literal::from_cell(
                if literal.unsigned { signed.unsigned() } else { signed },
                literal.value,
            ),
            span,
        ))
    }

    fn float(&self, c: &mut Checker, literal: ast::FloatLiteral, span: Span) -> Checked<Term> {
        let value = match literal.suffix {
            FloatSuffix::Double => {
                c.need(Feature::Doubles, span).map(|()| Literal::double(literal.value))?
            }
            FloatSuffix::Half => {
                c.need(Feature::StoredHalves, span)?;
                Literal::double(literal.value)
                    .convert(F16)
                    .ok_or_else(|| c.error(span, "this number does not fit in 16 bits".into()))?
            }
            FloatSuffix::Float => {
                c.need(Feature::FloatSuffix, span).map(|()| literal.single.into())?
            }
            FloatSuffix::Plain => literal.single.into(),
        };
        Ok(c.literal_term(value, span))
    }

    fn implied_name(&self, c: &mut Checker, symbol: Symbol, span: Span) -> Option<Checked<Term>> {
        c.text(symbol).starts_with("gl_").then(|| c.built_in_variable(symbol, span))
    }

    fn has_constant_sequences(&self, c: &Checker) -> bool {
        if c.constants.is_in_length {
            !c.has(Feature::Glsl120)
        } else {
            c.has(Feature::ConstantSequences)
        }
    }

    fn conversion_cost(&self, c: &Checker, from: Type, to: Type) -> Option<u32> {
        c.promotion_cost(from.number()?, to.number()?)
    }

    fn binary(
        &self,
        c: &mut Checker,
        operator: BinaryOp,
        operands: [Term; 2],
        span: Span,
    ) -> Option<Checked<Term>> {
        c.operation(operator, operands, span)
    }

    fn construct(
        &self,
        c: &mut Checker,
        ty: Type,
        parts: &[Term],
        span: Span,
    ) -> Option<Checked<Term>> {
        c.constructed(ty, parts, span)
    }

    fn initializer_list(
        &self,
        c: &mut Checker,
        ty: Type,
        expr: ExprId,
        parts: &[ExprId],
    ) -> Checked<Term> {
        c.nested_list(ty, parts, c.unit[expr].span)
    }

    fn index(
        &self,
        c: &mut Checker,
        base: Term,
        index: Term,
        written: ExprId,
        span: Span,
    ) -> Option<Checked<Term>> {
        match base.ty {
            Type::Reference(_) => c.reference_operation(Op::Add, [base, index], span),
            Type::Cooperative(id) => Some(c.component(id, base, index, span)),
            _ => c.vertex_of(base, index, written, span),
        }
    }

    fn member(
        &self,
        c: &mut Checker,
        base: Term,
        name: Symbol,
        span: Span,
    ) -> Option<Checked<Term>> {
        let Type::Reference(id) = base.ty else { return None };
        Some(c.dereference(id, base).and_then(|block| c.member(block, name, span)))
    }

    fn word_statement(&self, c: &mut Checker, word: &str, span: Span) -> Option<Checked> {
        c.driver_statement(word, span)
    }

    fn has_atomics_on(&self, c: &Checker, scalar: Scalar) -> bool {
        match scalar {
            I64 | U64 => c.has(Feature::LongAtomics),
            F32 | F64 => c.has(Feature::FloatAtomics),
            F16 => c.has(Feature::HalfAtomics),
            _ => false,
        }
    }

    fn atomic_order(
        &self,
        c: &mut Checker,
        site: &mut Site,
        op: AtomicOp,
        compares: bool,
    ) -> Checked<Option<MemoryOrder>> {
        c.order_of_atomic(site, op, compares)
    }

    fn attribute(
        &self,
        c: &mut Checker,
        attribute: &ast::Attribute,
        _: &mut Qualifiers,
    ) -> Checked<bool> {
        c.mode_attribute(attribute)
    }

    fn allows(&self, declared: Declared, tag: Tag) -> bool {
        matches!(
            (declared, tag),
            (Declared::Function, Tag::Spirv(_))
                | (Declared::Parameter, Tag::Word(Word::SpirvByReference | Word::SpirvLiteral))
        )
    }

    fn method(
        &self,
        c: &mut Checker,
        object: ExprId,
        name: Symbol,
        _: Option<&[ast::TypeArgument]>,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<Term> {
        require!(c, c.text(name) == "length", span, "there is no method `{}`", c.text(name));
        require!(c, arguments.is_empty(), span, "`length` takes no arguments");
        c.length_of(object, span)
    }

    fn built_in_function(&self, c: &Checker, name: &str) -> Option<(BuiltInFunction, Feature)> {
        Some((functions::function(name)?, functions::feature_of(name, c.stage)))
    }

    fn instance(&self, c: &Checker, row: &Row, arguments: &[Number]) -> Option<Number> {
        let first =
            || row.parameters.iter().zip(arguments).find(|(takes, _)| matches!(takes, Takes::Same));
        let shape = row.fixed_shape().or_else(|| Some(first()?.1.shape))?;
        // In 1.10 no other overload could take integers, and drivers have these.
        let has_integers = row.needs_vector
            || row.scalars.iter().all(|scalar| scalar.is_integer())
            || c.has(Feature::IntegerFunctions)
            || (c.has(Feature::Desktop) && !c.has(Feature::ConversionsToFloat));
        let is_shaped = !(shape.is_matrix() || (row.needs_vector && shape == Shape::Scalar));
        let cost = |scalar: Scalar| {
            let generic = Some(Number::new(scalar, shape))
                .filter(|_| is_shaped && (has_integers || !scalar.is_integer()))?;
            Some((
                generic,
                [shape, Shape::Scalar]
                    .iter()
                    .find_map(|&either| c.row_cost(row, arguments, generic, either))?,
            ))
        };
        // A row lists the plain scalars from the best. Among sized ones, the best depends on the arguments.
        let are_plain =
            arguments.iter().all(|number| number.scalar.is_portable() || number.scalar == Bool);
        let plain = row.scalars().filter(|_| are_plain).find_map(cost);
        plain
            .or_else(|| row.scalars.iter().copied().filter_map(cost).min_by_key(|&(_, cost)| cost))
            .map(|(generic, _)| generic)
    }
}
