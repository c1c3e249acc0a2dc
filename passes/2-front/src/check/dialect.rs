//! All that the checker asks of a language.

use crate::internal::*;
use crate::resolve::ScopeRules;
use crate::{Options, ShaderModel};
use ast::BinaryOp;
use nanopass::IrInfo;

/// The rules of a language that are only a choice among the checker's own ways.
#[derive(Clone, Copy)]
pub struct Policy {
    pub scopes: ScopeRules,
    /// Whether names can have `::`.
    pub has_paths: bool,
    /// Whether the files of a stage share their globals and functions, and the stages their resources.
    pub links_by_name: bool,
    /// Whether a file may hold the code of several stages, so that only what the entry point reaches must suit it.
    pub mixes_stages: bool,

    /// Whether `&&`, `||` and `?:` skip the side that they do not need.
    pub short_circuits: bool,
    /// Whether any scalar can be a condition, an index or the operand of `!`, and a `bool` a number.
    pub converts_any_scalar: bool,
    /// Whether an index is evaluated before what it indexes.
    pub evaluates_index_first: bool,
    /// The letters of swizzles.
    pub alphabets: &'static [&'static str],
    /// Whether matrices have swizzles and derivatives, and a scalar or any corner of a matrix can be one.
    pub has_loose_matrices: bool,
    /// Whether a rule that needs a constant takes a variable whose value is known, and overlooks code that cannot run.
    pub propagates_constants: bool,
    /// Whether a `const` may have any initialiser, wherever it is declared.
    pub has_computed_constants: bool,

    /// Whether variables, fields, results and outputs can be resources.
    pub has_resource_variables: bool,
    /// Whether an output argument in memory that other invocations use is passed as it is, and not copied.
    pub passes_shared_memory_in_place: bool,
    /// Whether `in out` is `inout`, which may be `const` in one declaration and not in another.
    pub has_loose_parameters: bool,
    /// Whether the best overload is the one with the least total cost, and need not be best for each argument.
    pub ranks_by_total: bool,
    /// The bits of a conversion's cost that let a built-in function beat the shader's own overload.
    pub distant_costs: u32,
    /// Whether a variable only hides a built-in function where it is not called.
    pub calls_past_variables: bool,
    /// Whether an integer with no suffix has 64 bits until it meets a type.
    pub has_wide_literals: bool,
    /// Whether a `void` function can return a call of another.
    pub returns_void: bool,
    /// Whether a `switch` can end in a label.
    pub has_empty_cases: bool,
    /// Whether `[unroll(n)]` ends a loop after `n` rounds.
    pub bounds_unrolled_loops: bool,
    /// Whether a member that names its offset must come after the one before it.
    pub has_rising_offsets: bool,
    /// Whether a member with no offset follows all before it, and not just the last.
    pub fills_from_the_end: bool,
    /// The shader model whose refusals and results apply, as fxc has them.
    pub shader_model: Option<ShaderModel>,
}

/// The kinds of declaration that both languages have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Declared {
    Anything,
    Local,
    Field,
    Parameter,
    Function,
    Resource,
}

/// A language. A method with a default is a rule that only some languages have.
pub trait Dialect {
    fn policy(&self, options: &Options) -> Policy;
    /// Its first IR.
    fn ir(&self) -> &'static IrInfo;
    fn header(&self, stage: Stage) -> Header;
    fn has(&self, c: &Checker, feature: Feature) -> bool;

    // A file, from its start to its end.

    /// What is wrong with some files as those of one program.
    fn misfits(&self, _files: &[File], _options: &Options) -> Vec<Diagnostic> {
        Vec::new()
    }
    fn begin_stage(&self, c: &mut Checker);
    fn item<'u>(&self, c: &mut Checker<'u>, item: &'u ast::Item);
    fn pragma(&self, c: &mut Checker, name: ast::Name, tokens: &[ast::Name]);
    fn finish_file(&self, _c: &mut Checker) {}
    /// Does what needs all the files of a stage, the first of which begins at `start`.
    fn finish_stage(&self, c: &mut Checker, start: Span);
    /// Completes the header, and runs the entry point.
    fn entry(&self, c: &mut Checker, function: usize) -> Checked;

    // Declarations.

    /// The name of a number, an image or a sampler.
    fn type_name(&self, ty: Type) -> String;
    /// The type that it calls `name`, if it has one, with what that name says besides.
    fn built_in_type(
        &self,
        c: &mut Checker,
        name: &str,
        arguments: &[ast::TypeArgument],
        span: Span,
    ) -> Option<Checked<(Type, Qualifiers)>>;
    /// The type in a cast or a constructor.
    fn type_operand(&self, c: &mut Checker, written: &ast::QualifiedType) -> Checked<Type>;
    fn struct_type(&self, c: &mut Checker, definition: &ast::Struct, span: Span) -> Checked<Type>;
    /// Declares what a struct has that can name the struct itself.
    fn finish_struct(&self, _c: &mut Checker, _definition: &ast::Struct, _ty: Type) {}
    /// Checks a member of a struct that is not a field.
    fn other_member(&self, c: &mut Checker, member: &ast::Item) -> Checked {
        fail!(c, member.span(), "only variables can be members")
    }
    /// Checks a declaration inside a function that is not a variable, a type or a directive.
    fn other_local<'u>(&self, c: &mut Checker<'u>, item: &'u ast::Item) -> Checked {
        fail!(c, item.span(), "this cannot be declared inside a function")
    }
    /// Declares some variables that are no part of a shader, and says whether they are such.
    fn foreign_variables(&self, _c: &mut Checker, _variables: &ast::Variables) -> bool {
        false
    }
    /// Adds to a field what is in force where it is declared.
    fn complete_field(&self, _c: &Checker, field: Field) -> Field {
        field
    }
    /// Gives an array with no length the one that the rest of the program implies.
    fn settle_length(&self, _c: &mut Checker, _declared: &mut Field) -> Checked {
        Ok(())
    }
    /// The variable that an earlier declaration of the same thing made, or else the one that `make` gives.
    fn merge_variable(
        &self,
        c: &mut Checker,
        _declared: &Field,
        _initial: Option<Initializer>,
        make: &dyn Fn(&mut Checker) -> Checked<Term>,
    ) -> Checked<Term> {
        make(c)
    }
    /// Reads an attribute of a declaration, and says whether it knows it.
    fn attribute(
        &self,
        _c: &mut Checker,
        _attribute: &ast::Attribute,
        _all: &mut Qualifiers,
    ) -> Checked<bool> {
        Ok(false)
    }
    /// Who may share a binding with a resource, and what happens if its own is taken.
    fn binding_rules(&self, c: &Checker) -> (first::Sharing, first::Clash);

    /// Whether a qualifier that not every language allows there applies to a kind of declaration.
    fn allows(&self, _declared: Declared, _tag: Tag) -> bool {
        false
    }
    fn allow_name(&self, c: &mut Checker, name: ast::Name) -> Checked;
    fn allow_words(&self, _c: &mut Checker, _written: &[ast::Qualifier]) -> Checked {
        Ok(())
    }
    fn allow_function(
        &self,
        _c: &mut Checker,
        _syntax: &ast::Function,
        _result: Type,
        _parameters: &[Parameter],
    ) -> Checked {
        Ok(())
    }

    // Expressions.

    fn integer(&self, c: &mut Checker, literal: ast::IntLiteral, span: Span) -> Checked<Term>;
    fn float(&self, c: &mut Checker, literal: ast::FloatLiteral, span: Span) -> Checked<Term>;
    /// What a name that is not declared stands for, if anything.
    fn implied_name(&self, c: &mut Checker, symbol: Symbol, span: Span) -> Option<Checked<Term>>;
    /// Whether `a, b` can be a constant.
    fn has_constant_sequences(&self, _c: &Checker) -> bool {
        true
    }

    /// How poor the implicit conversion between two different types is, if there is one.
    fn conversion_cost(&self, c: &Checker, from: Type, to: Type) -> Option<u32>;
    /// The type in which two numbers are combined, if that is not just the one that the other converts to.
    fn common_number(&self, _left: Number, _right: Number) -> Option<Number> {
        None
    }
    /// An operator whose operands are both evaluated, unless it does not apply to them.
    fn binary(
        &self,
        c: &mut Checker,
        operator: BinaryOp,
        operands: [Term; 2],
        span: Span,
    ) -> Option<Checked<Term>>;
    /// `ty(parts)`, unless the type has no constructor.
    fn construct(
        &self,
        c: &mut Checker,
        ty: Type,
        parts: &[Term],
        span: Span,
    ) -> Option<Checked<Term>>;
    /// The first value of a variable of type `ty`, from the list in braces `expr`.
    fn initializer_list(
        &self,
        c: &mut Checker,
        ty: Type,
        expr: ExprId,
        parts: &[ExprId],
    ) -> Checked<Term>;

    /// `base.name`, where that is no field or swizzle, if it means anything.
    fn member(
        &self,
        _c: &mut Checker,
        _base: Term,
        _name: Symbol,
        _span: Span,
    ) -> Option<Checked<Term>> {
        None
    }
    /// `base[index]`, if the two together mean something that `base` alone does not.
    fn compound_index(
        &self,
        _c: &mut Checker,
        _base: ExprId,
        _index: ExprId,
        _span: Span,
    ) -> Option<Checked<Term>> {
        None
    }
    /// `base[index]`, if the base is no array or number and can be indexed.
    fn index(
        &self,
        c: &mut Checker,
        base: Term,
        index: Term,
        written: ExprId,
        span: Span,
    ) -> Option<Checked<Term>>;
    fn method(
        &self,
        c: &mut Checker,
        object: ExprId,
        name: Symbol,
        written: Option<&[ast::TypeArgument]>,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<Term>;

    /// A statement that is only a word, which is no name, if it means anything.
    fn word_statement(&self, _c: &mut Checker, _word: &str, _span: Span) -> Option<Checked> {
        None
    }
    /// Whether there are atomics on a scalar that is no integer of 32 bits.
    fn has_atomics_on(&self, _c: &Checker, _scalar: Scalar) -> bool {
        false
    }
    /// Takes the scope and the semantics of an atomic from the rest of its arguments, if they are there.
    fn atomic_order(
        &self,
        _c: &mut Checker,
        _site: &mut Site,
        _op: AtomicOp,
        _compares: bool,
    ) -> Checked<Option<MemoryOrder>> {
        Ok(None)
    }
    /// The built-in function called `name`, and what brings it.
    fn built_in_function(&self, c: &Checker, name: &str) -> Option<(BuiltInFunction, Feature)>;
    /// The type `T` with which a row takes as many arguments as it has parameters.
    fn instance(&self, c: &Checker, row: &Row, arguments: &[Number]) -> Option<Number>;
}
