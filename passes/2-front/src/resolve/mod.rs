//! Names to declarations. This step knows no types, and reports nothing: the checker asks it what each
//! name stands for, and says what is wrong in the order of the source.

mod scopes;
mod templates;
mod walk;

pub use walk::resolve;

use nanoshade_syntax::Symbol;
use nanoshade_syntax::ast::{self, ExprId, Occurrence};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;
use std::num::NonZeroU32;
use std::ops::Range;

/// Where the languages' scopes differ.
#[derive(Clone, Copy)]
pub struct ScopeRules {
    /// The variable of a `for` outlives its loop.
    pub loop_variables_leak: bool,
    /// The body of a loop may declare the loop's variable again.
    pub loop_bodies_are_scopes: bool,
    /// What a struct declares besides its fields belongs to it, and not to the scope around it.
    pub structs_are_scopes: bool,
    /// A function in an inner scope hides the overloads in outer ones.
    pub functions_hide_overloads: bool,
}

/// A declaration of a unit. All the overloads of a function in one scope have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeclarationId(NonZeroU32);

impl DeclarationId {
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// What makes a declaration.
#[derive(Clone, Copy)]
pub enum Syntax<'u> {
    Variable(&'u ast::Variables, &'u ast::Declarator),
    /// A member of a GLSL block. It is only in scope if the block has no instance name.
    BlockMember(&'u ast::Block, &'u ast::Variables, &'u ast::Declarator),
    BlockInstance(&'u ast::Block),
    Struct(&'u ast::Type),
    /// Any other name of a type. What it stands for is only known once types are.
    Typedef,
    Enumerator,
    /// A template of a struct, an alias or a constant. Those of functions are among `Functions`.
    Template,
    Parameter,
    Functions,
    Namespace,
    /// Any field of the object of a method.
    Field,
    This,
    /// Text with a syntax error may have declared it.
    Broken,
}

pub struct Declaration<'u> {
    pub name: ast::Name,
    pub syntax: Syntax<'u>,
    /// The declaration of the same name that it clashes with, or declares again.
    pub earlier: Option<DeclarationId>,
    /// What the name stood for before it.
    pub hidden: Option<DeclarationId>,
    /// How many scopes are around it.
    pub depth: u32,
    pub is_in_function: bool,
    /// Whether the variable as a whole may be given another value.
    pub is_reassigned: bool,
    /// Whether each instance of some template has its own.
    pub is_in_template: bool,
    /// The names inside it, if it is a namespace or stands for a struct.
    space: Option<SpaceId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SpaceId(usize);

/// The names inside a namespace or a struct.
#[derive(Default)]
struct Space {
    names: FxHashMap<Symbol, DeclarationId>,
    fields: FxHashSet<Symbol>,
    bases: Vec<SpaceId>,
}

/// Why a path such as `a::b::name` stands for nothing.
#[derive(Clone, Copy)]
pub enum PathError {
    NoScope(ast::Name),
    NoMember,
    /// A scope's own declaration has an error.
    Broken,
    /// The scope at this position is a type that only the checker knows, so it finds the rest.
    Dependent(usize),
    TooManyUsings,
}

/// A place that declares a name, or indexes what it stands for.
#[derive(Clone, Copy)]
pub enum Mention {
    Declaration(DeclarationId),
    Index { base: ExprId, index: ExprId },
}

/// What each name of a unit stands for.
pub struct Names<'u> {
    unit: &'u ast::Unit,
    declarations: Vec<Declaration<'u>>,
    /// By occurrence: what a name declares, or what it stands for.
    meanings: Vec<Option<DeclarationId>>,
    /// By symbol: what it stands for at the end of the unit.
    globals: Vec<Option<DeclarationId>>,
    spaces: Vec<Space>,
    structs: FxHashMap<*const ast::Struct, (SpaceId, &'u ast::Struct)>,
    /// The names of the structs that are defined in others, where those are scopes.
    nested: FxHashSet<Occurrence>,
    /// The statics in a `cbuffer` that are computed from its members.
    late: FxHashSet<*const ast::Item>,
    enums: FxHashMap<*const ast::Enum, SpaceId>,
    /// The declarations inside each template, by the occurrence of its name.
    templates: FxHashMap<Occurrence, (Range<usize>, &'u ast::Template)>,
    /// The other functions that a name stands for, which a `using` has brought.
    imported: FxHashMap<Occurrence, Vec<DeclarationId>>,
    errors: FxHashMap<Occurrence, PathError>,
    indices: Vec<(ExprId, ExprId)>,
    mentions: OnceCell<FxHashMap<Symbol, Vec<Mention>>>,
}

impl<'u> Names<'u> {
    pub fn count(&self) -> usize {
        self.declarations.len()
    }

    /// What a name declares, or what it stands for where it is written.
    pub fn meaning(&self, at: Occurrence) -> Option<DeclarationId> {
        self.meanings.get(at.index()).copied().flatten()
    }

    pub fn error(&self, at: Occurrence) -> Option<PathError> {
        self.errors.get(&at).copied()
    }

    /// What a name stands for after all declarations, in the outermost scope.
    pub fn global(&self, name: Symbol) -> Option<DeclarationId> {
        self.globals[name.index()]
    }

    /// The names inside a struct, and the struct itself for as long as its unit lives.
    pub fn space_of(&self, definition: &ast::Struct) -> Option<(SpaceId, &'u ast::Struct)> {
        self.structs.get(&std::ptr::from_ref(definition)).copied()
    }

    /// Whether the methods of a struct wait for the end of another struct that it is defined in.
    pub fn is_nested(&self, definition: &ast::Struct) -> bool {
        definition.name.is_some_and(|name| self.nested.contains(&name.at))
    }

    /// Whether an item of a `cbuffer` waits for the end of the buffer.
    pub fn is_late(&self, item: &ast::Item) -> bool {
        self.late.contains(&std::ptr::from_ref(item))
    }

    pub fn space_of_enum(&self, definition: &ast::Enum) -> Option<SpaceId> {
        self.enums.get(&std::ptr::from_ref(definition)).copied()
    }

    /// The [indices](DeclarationId::index) of a template's parameters, and of all that it declares inside.
    pub fn inside_template(&self, template: &ast::Template) -> Range<usize> {
        self.templates.get(&template.name.at).map_or(0..0, |(inside, _)| inside.clone())
    }

    /// A template, for as long as its unit lives.
    pub fn lasting(&self, template: &ast::Template) -> Option<&'u ast::Template> {
        self.templates.get(&template.name.at).map(|&(_, template)| template)
    }

    pub fn imported(&self, at: Occurrence) -> &[DeclarationId] {
        self.imported.get(&at).map_or(&[], Vec::as_slice)
    }

    /// A name inside a namespace, an enum or a struct itself.
    pub fn own_member(&self, space: SpaceId, name: Symbol) -> Option<DeclarationId> {
        self.spaces[space.0].names.get(&name).copied()
    }

    /// A name inside a namespace, or inside a struct or one of its bases.
    pub fn member(&self, space: SpaceId, name: Symbol) -> Option<DeclarationId> {
        self.lineage(space).find_map(|space| space.names.get(&name).copied())
    }

    fn lineage(&self, space: SpaceId) -> impl Iterator<Item = &Space> {
        let own = &self.spaces[space.0];
        [own].into_iter().chain(own.bases.iter().map(|base| &self.spaces[base.0]))
    }

    /// Every declaration of a name, and every index that follows it as a variable or as a member.
    pub fn mentions(&self, name: Symbol) -> &[Mention] {
        let all = self.mentions.get_or_init(|| {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            for (id, declaration) in (1..).filter_map(NonZeroU32::new).zip(&self.declarations) {
                all.entry(declaration.name.symbol)
                    .or_default()
                    .push(Mention::Declaration(DeclarationId(id)));
            }
            for &(base, index) in &self.indices {
                if let ast::ExprKind::Name(ast::Path { name, .. })
                | ast::ExprKind::Member(_, name) = self.unit[base].kind
                {
                    all.entry(name).or_default().push(Mention::Index { base, index });
                }
            }
            all
        });
        all.get(&name).map_or(&[], Vec::as_slice)
    }
}

impl<'u> std::ops::Index<DeclarationId> for Names<'u> {
    type Output = Declaration<'u>;

    fn index(&self, id: DeclarationId) -> &Declaration<'u> {
        &self.declarations[id.index()]
    }
}

/// The structs with names that are defined right inside another.
pub fn nested(outer: &ast::Struct) -> impl Iterator<Item = (ast::Name, &ast::Struct)> {
    outer.members.iter().filter_map(|member| match member {
        ast::Item::Variables(variables)
            if let ast::TypeKind::Struct(inner) = &variables.ty.ty.kind =>
        {
            Some((inner.name?, &**inner))
        }
        _ => None,
    })
}
