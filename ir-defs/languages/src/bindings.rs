//! Resources whose binding depends on all the others, and the bindings that they get.

use crate::internal::*;

/// The kinds of resource that OpenGL or Direct3D number apart.
#[derive(Field, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum ResourceClass {
    #[default]
    UniformBuffer,
    StorageBuffer,
    Texture,
    WritableView,
    AtomicCounter,
}

/// A half of a combined descriptor. A texture and a sampler may have one register number.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Half {
    Texture,
    Sampler,
}

/// Which other resources may have the very binding that a resource names.
#[derive(Field, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Sharing {
    #[default]
    Any,
    SameClass,
    Nothing,
}

/// What happens when a resource cannot have the number that it names.
#[derive(Field, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clash {
    /// It gets another. The application numbers each class apart, so for it nothing collides.
    #[default]
    Move,
    /// It gets another, with a warning.
    Warn,
    /// The same, and the warning names the option that shifts registers.
    WarnOfRegister,
    /// It is an error.
    Refuse,
}

/// What a resource asks for.
#[derive(Field, Clone, Debug, Default)]
pub struct Request {
    /// What messages call it.
    pub label: Name,
    /// Requests with one number get one binding, in any stage. Lower numbers choose first.
    #[form(named)]
    pub number: u32,
    /// Its kind.
    pub class: ResourceClass,
    /// Who may have `exact` too.
    pub sharing: Sharing,
    /// What happens if its number is taken.
    pub clash: Clash,
    /// The descriptor set that the source names.
    pub set: Option<u32>,
    /// The binding that the source names.
    pub exact: Option<u32>,
    /// The binding that its register stands for, if that is free.
    pub preferred: Option<u32>,
    /// Which half it is, if it can be combined with another.
    pub half: Option<Half>,
    /// The request that it follows when free bindings are given out, if not its own.
    pub after: Option<u32>,
    /// The lowest binding that it may be given, if that is not 0.
    pub base: Option<u32>,
    /// Whether it only gets a free binding if the entry point reaches a use of it.
    pub if_used: bool,
}

/// What an [`Unbound`] variable is, once it has a binding.
#[derive(Field, Clone, Copy, Debug)]
pub enum Bindable {
    /// A [`Buffer`] of uniforms.
    UniformBuffer,
    /// A [`Buffer`] that may be written.
    StorageBuffer,
    /// A [`Resource`], with its index if it is an input attachment.
    Object(Option<u32>),
    /// A [`Uniform`], at an offset.
    Uniform(u32),
    /// A [`Counter`], with its unit and its offset.
    Counter(u32, u32),
}

/// A resource that has not been given a binding.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Unbound {
    /// What it is.
    pub kind: Bindable,
    /// Its type, with its layout.
    pub ty: TypeId,
    /// What it asks for.
    pub request: Request,
    /// How it is used.
    #[form(named)]
    pub qualifiers: Vec<Qualifier>,
}

/// What an [`Unbound`] variable becomes.
#[allow(missing_docs)]
pub enum Bound {
    Buffer(Buffer),
    Resource(Resource),
    Uniform(Uniform),
    Counter(Counter),
}

impl Bound {
    fn declaration(&self) -> &dyn Declaration {
        match self {
            Bound::Buffer(form) => form,
            Bound::Resource(form) => form,
            Bound::Uniform(form) => form,
            Bound::Counter(form) => form,
        }
    }
}

impl Unbound {
    /// The same variable, at a binding.
    pub fn at(&self, binding: Binding) -> Bound {
        let (ty, qualifiers) = (self.ty, self.qualifiers.clone());
        match self.kind {
            Bindable::UniformBuffer => {
                Bound::Buffer(Buffer::new(BufferKind::Uniform(binding), ty, qualifiers))
            }
            Bindable::StorageBuffer => {
                Bound::Buffer(Buffer::new(BufferKind::Storage(binding), ty, qualifiers))
            }
            Bindable::Object(attachment) => {
                Bound::Resource(Resource { binding, ty, qualifiers, attachment })
            }
            Bindable::Uniform(offset) => Bound::Uniform(Uniform { binding, offset, ty }),
            Bindable::Counter(unit, offset) => {
                Bound::Counter(Counter { binding, unit, offset, ty })
            }
        }
    }
}

impl Declaration for Unbound {
    fn ty(&self) -> TypeId {
        self.ty
    }

    fn check(&self, p: &dyn Program) -> Checked {
        self.at(Binding::default()).declaration().check(p)
    }

    fn is_shared(&self, p: &dyn Program) -> bool {
        self.at(Binding::default()).declaration().is_shared(p)
    }

    fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
        let program = m.program;
        let bindings = m.host::<nanoshade_ir::run::Host>()?.analysis(|| Bindings::of(&[program]));
        self.at(bindings.get(&self.request)).declaration().allocate(m)
    }
}

/// The binding of each request of a program. Those that are named come first, then those that
/// registers stand for, and then the lowest that are free.
#[derive(Default)]
pub struct Bindings {
    given: FxHashMap<u32, Binding>,
    /// An error or a warning for each resource that has not got the number that it names.
    pub clashes: Vec<Diagnostic>,
}

impl Bindings {
    /// Those of the stages of one program.
    pub fn of(stages: &[&dyn Program]) -> Self {
        let requests = merged_requests(stages);
        let key = |request: &Request, binding| Binding { set: request.set.unwrap_or(0), binding };
        let (mut this, mut owners) =
            (Self::default(), FxHashMap::<Binding, (&Request, Option<Half>)>::default());
        for (request, _) in &requests {
            let Some(binding) = request.exact.map(|exact| key(request, exact)) else { continue };
            let (owner, _) = *owners.entry(binding).or_insert((request, request.half));
            let may_share = match request.sharing {
                Sharing::Any => true,
                Sharing::SameClass => request.set.is_some() || request.class == owner.class,
                Sharing::Nothing => request.set.is_some(),
            };
            if owner.number == request.number || may_share {
                this.given.insert(request.number, binding);
            }
        }
        for (request, _) in &requests {
            let wanted = request.preferred.filter(|_| !this.given.contains_key(&request.number));
            let Some(binding) = wanted.map(|preferred| key(request, preferred)) else { continue };
            match owners.get_mut(&binding) {
                None => drop(owners.insert(binding, (request, request.half))),
                Some((_, half))
                    if half.zip(request.half).is_some_and(|(one, other)| one != other) =>
                {
                    *half = None
                }
                Some(_) => continue,
            }
            this.given.insert(request.number, binding);
        }
        let mut open: Vec<_> = requests
            .iter()
            .filter(|(request, _)| !this.given.contains_key(&request.number))
            .collect();
        open.sort_by_key(|(request, _)| request.after.unwrap_or(request.number));
        let mut lowest = FxHashMap::<Binding, u32>::default();
        for (request, span) in open.into_iter().filter(|(request, _)| !request.if_used) {
            let base = request.base.unwrap_or(0);
            let next = lowest.entry(key(request, base)).or_insert(base);
            while owners.contains_key(&key(request, *next)) {
                *next = next.wrapping_add(1);
            }
            let binding = key(request, *next);
            owners.insert(binding, (request, None));
            this.given.insert(request.number, binding);
            if let Some(wanted) = request.exact.or(request.preferred) {
                this.clashes.extend(clash(
                    request,
                    owners[&key(request, wanted)].0,
                    [wanted, binding.binding],
                    *span,
                ));
            }
        }
        this
    }

    /// The binding of a request. One that nothing uses, and that needs none, has the first of its set.
    pub fn get(&self, request: &Request) -> Binding {
        self.given
            .get(&request.number)
            .copied()
            .unwrap_or(Binding { set: request.set.unwrap_or(0), binding: 0 })
    }
}

fn clash(
    request: &Request,
    owner: &Request,
    [wanted, given]: [u32; 2],
    span: Span,
) -> Option<Diagnostic> {
    let (label, owner) = (&request.label, &owner.label);
    let moved =
        || format!("`{label}` gets binding {given}, because `{owner}` has binding {wanted}");
    Some(match request.clash {
        Clash::Move => return None,
        Clash::Warn => Diagnostic::warning(span, moved()),
        Clash::WarnOfRegister => {
            Diagnostic::warning(span, moved() + "; `--shift` moves a class of registers")
        }
        Clash::Refuse => {
            let advice = "`--opengl` numbers each kind apart, and `--reflect` reports the binding that it gets instead";
            Diagnostic::error(
                span,
                format!("`{label}` cannot have binding {wanted}, which `{owner}` has: {advice}"),
            )
        }
    })
}

/// One request for each number, in order, with its place. It keeps `if_used` only if it is unused.
fn merged_requests(stages: &[&dyn Program]) -> Vec<(Request, Span)> {
    let mut all = Vec::new();
    for &p in stages {
        let mut used = None;
        for &var in p.globals() {
            let Some(Unbound { request, .. }) = p.variable_as(var) else { continue };
            let if_used =
                request.if_used && !used.get_or_insert_with(|| reached_variables(p)).contains(&var);
            all.push((Request { if_used, ..request.clone() }, p.declared_at(var)));
        }
    }
    all.sort_by_key(|(request, _)| request.number);
    all.dedup_by(|(later, _), (first, _)| {
        let is_same = later.number == first.number;
        if is_same {
            (first.set, first.exact) = (first.set.or(later.set), first.exact.or(later.exact));
            first.if_used &= later.if_used;
        }
        is_same
    });
    all
}

/// The variables that the entry point names, or anything that it calls, and those that these stand for.
fn reached_variables(p: &dyn Program) -> FxHashSet<Var> {
    let (mut waiting, mut seen, mut used) =
        (vec![p.entry()], FxHashSet::default(), FxHashSet::default());
    while let Some(func) = waiting.pop() {
        p.walk(p.function(func).body, &mut |inst| {
            p.op(inst).visit(&mut |id| match id {
                Id::Func(callee) if seen.insert(callee) => waiting.push(callee),
                id => used.extend(id.var()),
            })
        });
    }
    for &var in p.globals() {
        let whole = p
            .variable_as::<crate::GlobalUniform>(var)
            .filter(|_| used.contains(&var))
            .map(|part| part.buffer);
        let link =
            p.variable_as::<crate::CounterLink>(var).filter(|link| used.contains(&link.buffer));
        used.extend(whole.or(link.map(|link| link.counter)));
    }
    used
}
