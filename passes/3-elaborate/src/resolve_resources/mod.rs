mod flow;

use flow::Candidates;
use nanopass::{Form, Id, IdMut, Syntax};
use nanoshade_ir::prelude::*;
use nanoshade_language_ir::*;
use rustc_hash::FxHashMap;

/// Replaces each handle with two numbers, and each access through one with accesses to the globals themselves.
///
/// ```text
/// RWBuffer<int> b = c ? x : ys[i];  b[0] = 1;    =>    b = c ? (0, 0) : (1, i);
///                                                      if (b.x == 0) x[0] = 1;  if (b.x == 1) ys[b.y][0] = 1;
/// ```
///
/// No target has variables that hold buffers. Nearly always one global can reach an access, and then
/// there is no branch.
#[derive(Default)]
pub struct ResolveResources {
    candidates: Candidates,
    /// What each global has become, by its index in the source.
    globals: FxHashMap<usize, Var>,
    /// The resource of each handle that is made right where it is known.
    resources: FxHashMap<Value, Place>,
    counters: FxHashMap<Var, Var>,
    choices: Deferred<Choice>,
}

/// A place or an image that is one of several.
#[derive(Clone)]
struct Choice {
    /// The index of the global that is meant.
    tag: Value,
    /// Each with the index of its global.
    options: Vec<(u32, Id)>,
}

needs!(pub Target: Core { Local, Forget, If, ElementOf, MemberOf, Buffer, Resource });

impl<To: Target> Pass<To> for ResolveResources {
    const IS_ON_DEMAND: bool = true;

    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        self.candidates = source.ask(Candidates::of);
        Ok(())
    }
}

impl<To: Target> Rule<Handle, To> for ResolveResources {
    fn lower(&mut self, _: Handle, b: &mut Lowering<Self, To>) -> TypeId {
        b.emit(Scalar::U32.times(2))
    }
}

macro_rules! notes_globals {
    ($($form:ident),*) => {$(
        impl<To: Target> Rule<$form, To> for ResolveResources {
            fn lower(&mut self, form: $form, b: &mut Lowering<Self, To>) -> Var {
                let var = b.emit(form);
                self.globals.extend(b.source_var().map(|source| (source.index(), var)));
                var
            }
        }
    )*};
}
notes_globals!(Buffer, Resource);

impl<To: Target> Rule<CounterLink, To> for ResolveResources {
    fn lower(
        &mut self,
        CounterLink { buffer, counter, .. }: CounterLink,
        _: &mut Lowering<Self, To>,
    ) -> Var {
        self.counters.insert(buffer, counter);
        counter
    }
}

impl<To: Target> Rule<HandleOf, To> for ResolveResources {
    fn lower(&mut self, form: HandleOf, b: &mut Lowering<Self, To>) -> Value {
        let resource = form.resource;
        let handle = self.for_each_option(form, b, &|_, HandleOf { resource, .. }, b| {
            let Some(root) = b.root(resource) else { return b.expected("a global") };
            let lanes = [b.constant(root.index() as u32), flat_index(b, resource)];
            b.vector(&lanes)
        });
        self.resources.insert(handle, resource);
        handle
    }
}

impl<To: Target> Rule<Deref, To> for ResolveResources {
    fn lower(
        &mut self,
        Deref { ty, handle, coherent, volatile }: Deref,
        b: &mut Lowering<Self, To>,
    ) -> Place {
        let place = self.resources.get(&handle).copied().unwrap_or_else(|| {
            let candidates = b
                .source_inst()
                .and_then(|inst| self.candidates.0.get(&inst.index()))
                .into_iter()
                .flatten();
            let index = b.extract(handle, 1);
            let option =
                |&var: &Var| Some((var.index() as u32, Id::Place(element_at(b, var, ty, index)?)));
            let options: Vec<_> = candidates
                .filter_map(|source| self.globals.get(source))
                .filter_map(option)
                .collect();
            match options[..] {
                [] => b.refuse("a resource is used before it is set"),
                [(_, Id::Place(only))] => only,
                _ => self.choices.defer(Choice { tag: b.extract(handle, 0), options }),
            }
        });
        let cautions = [(coherent, Qualifier::Coherent), (volatile, Qualifier::Volatile)]
            .into_iter()
            .filter(|caution| caution.0);
        let options = self.choices.get(place).into_iter().flat_map(|choice| &choice.options);
        let roots: Vec<_> =
            options.map(|&(tag, _)| Var::from_index(tag as usize)).chain(b.root(place)).collect();
        for ((_, caution), &var) in
            cautions.flat_map(|caution| roots.iter().map(move |var| (caution, var)))
        {
            let add = |said: &mut Vec<Qualifier>| {
                said.extend((!said.contains(&caution)).then_some(caution))
            };
            b.variable_mut::<Buffer>(var)
                .into_iter()
                .for_each(|buffer| add(&mut buffer.qualifiers));
            b.variable_mut::<Resource>(var)
                .into_iter()
                .for_each(|image| add(&mut image.qualifiers));
        }
        place
    }
}

impl<To: Target> Rule<CounterOf, To> for ResolveResources {
    fn lower(&mut self, form: CounterOf, b: &mut Lowering<Self, To>) -> Place {
        self.for_each_option(form, b, &|this, CounterOf { buffer }, b| match buffer
            .as_var()
            .and_then(|var| this.counters.get(&var))
        {
            Some(&counter) => b.expect_member(counter, 0),
            None => b.refuse("an element of an array of buffers has no counter"),
        })
    }
}

impl<To: Target + Has<TexelAtomic>> Rule<TexelAtomic, To> for ResolveResources {
    fn lower(&mut self, form: TexelAtomic, b: &mut Lowering<Self, To>) -> Value {
        self.for_each_option(form, b, &|_, atomic, b| match b
            .type_as::<Image>(b.type_at(atomic.image))
            .and_then(|image| image.storage)
        {
            Some(Format::R32i | Format::R32ui | Format::R32f | Format::R64i | Format::R64ui) => {
                b.emit(atomic)
            }
            _ => b.refuse("an atomic needs an image with the format `r32i`, `r32ui` or `r32f`"),
        })
    }
}

/// A rule for each other form that can take a part of a resource, or a storage image.
macro_rules! uses_resources {
    ($($form:ident),*) => {$(
        impl<To: Target + Has<$form>> Rule<$form, To> for ResolveResources {
            fn lower(&mut self, form: $form, b: &mut Lowering<Self, To>) -> <$form as Form>::Output {
                self.for_each_option(form, b, &|this, form, b| b.keep(this, form))
            }
        }
    )*};
}
uses_resources!(
    ElementOf,
    MemberOf,
    LaneOf,
    SwizzleOf,
    ViewOf,
    Load,
    Store,
    Decode,
    Encode,
    Update,
    Atomic,
    ArrayLength
);
uses_resources!(Call, CallWithOutputs, NonUniform, Fetch, WriteTexel, Measure);

/// What a form makes, as a list.
trait Results: Sized {
    fn ids(self) -> List<Id>;
    fn from_values(values: Values) -> Option<Self>;
    /// A result that is not loaded or computed until it is used, if it can be one.
    fn deferred(_choices: &mut Deferred<Choice>, _choice: Choice) -> Option<Self> {
        None
    }
}

impl Results for () {
    fn ids(self) -> List<Id> {
        List::new()
    }

    fn from_values(_: Values) -> Option<Self> {
        Some(())
    }
}

impl Results for Values {
    fn ids(self) -> List<Id> {
        self.into_iter().map(Id::Value).collect()
    }

    fn from_values(values: Values) -> Option<Self> {
        Some(values)
    }
}

impl Results for Value {
    fn ids(self) -> List<Id> {
        List::from_elem(self.into(), 1)
    }

    fn from_values(values: Values) -> Option<Self> {
        values.first().copied()
    }

    fn deferred(choices: &mut Deferred<Choice>, choice: Choice) -> Option<Self> {
        Some(choices.defer(choice))
    }
}

impl Results for Place {
    fn ids(self) -> List<Id> {
        List::from_elem(self.into(), 1)
    }

    fn from_values(_: Values) -> Option<Self> {
        None
    }

    fn deferred(choices: &mut Deferred<Choice>, choice: Choice) -> Option<Self> {
        Some(choices.defer(choice))
    }
}

type Emit<'e, F, To> = &'e dyn Fn(
    &mut ResolveResources,
    F,
    &mut Lowering<ResolveResources, To>,
) -> <F as Form>::Output;

impl ResolveResources {
    /// Emits a form once for each option of a [`Choice`] among its operands. A place or an image that it
    /// makes is another choice. Any other form runs under a test of the tag.
    fn for_each_option<F: Form<Output: Results>, To: Target>(
        &mut self,
        form: F,
        b: &mut Lowering<Self, To>,
        emit: Emit<F, To>,
    ) -> F::Output {
        let mut found = None;
        form.visit(&mut |id| {
            if found.is_none() && matches!(id, Id::Value(_) | Id::Place(_)) {
                found = self.choices.get(id).map(|choice| (id, choice.clone()));
            }
        });
        let Some((chosen, Choice { tag, options })) = found.filter(|_| b.error().is_none()) else {
            return emit(self, form, b);
        };
        let forms = options
            .into_iter()
            .map(|(index, option)| (index, substituted(form.clone(), chosen, option)));
        let types = b.result_types();
        let image = types
            .first()
            .filter(|&&ty| b.is_opaque(ty))
            .map(|&ty| b.type_as::<Image>(ty).is_some_and(|image| image.storage.is_some()));
        if image == Some(false) {
            return b
                .refuse("Vulkan cannot choose between arrays of textures or samplers at run time");
        }
        if F::INFO.makes_place || image.is_some() {
            let options = forms
                .flat_map(|(index, form)| {
                    self.for_each_option(form, b, emit).ids().into_iter().map(move |id| (index, id))
                })
                .collect();
            return Results::deferred(&mut self.choices, Choice { tag, options })
                .unwrap_or_else(|| b.expected("one result"));
        }
        let results: List<_> = types.into_iter().map(|ty| b.local("chosen", ty)).collect();
        for (index, form) in forms {
            let is_chosen = b.math_with(Op::Eq, tag, index);
            let then = b.nested(|b| {
                let made =
                    self.for_each_option(form, b, emit).ids().into_iter().filter_map(Id::def);
                results.iter().zip(made).for_each(|(&result, made)| b.store(result, made.value()));
            });
            b.when(is_chosen, then);
        }
        Results::from_values(results.into_iter().map(|result| b.load(result)).collect())
            .unwrap_or_else(|| b.expected("a result"))
    }
}

fn substituted<F: Syntax>(mut form: F, old: Id, new: Id) -> F {
    form.visit_mut(&mut |id| match (id, new) {
        (IdMut::Value(value), Id::Value(new)) if Id::Value(*value) == old => *value = new,
        (IdMut::Place(place), Id::Place(new)) if Id::Place(*place) == old => *place = new,
        _ => {}
    });
    form
}

/// Which of its global's parts of this type a resource is, counted row by row.
fn flat_index<To: Target>(b: &mut Builder<To>, resource: Place) -> Value {
    let Some(&ElementOf { base, index }) = resource.def().and_then(|def| b.made_by(def.value()))
    else {
        return b.constant(0u32);
    };
    let (row, length) =
        (flat_index(b, *base), b.array(b.type_at(base)).and_then(|(_, length)| length.count()));
    let first = b.math_with(Op::Mul, row, length.unwrap_or(0));
    b.offset_by(first, index)
}

/// Undoes [`flat_index`], if the global has parts of type `ty`.
fn element_at<To: Target>(
    b: &mut Builder<To>,
    global: Var,
    ty: TypeId,
    index: Value,
) -> Option<Place> {
    let (mut part, mut lengths) = (b.type_at(global), Vec::new());
    while !is_same_but_for_format(b.program(), part, ty) {
        let (element, length) = b.array(part).filter(|_| b.type_as::<Sequence>(part).is_none())?;
        lengths.push(length.count().unwrap_or(0));
        part = element;
    }
    let mut place = global.into();
    for (level, &length) in lengths.iter().enumerate() {
        let stride = lengths[level + 1..].iter().product();
        let row = if stride == 1 { index } else { b.math_with(Op::Div, index, stride) };
        let at = if level == 0 { row } else { b.math_with(Op::Rem, row, length) };
        place = b.expect_element(place, at);
    }
    Some(place)
}
