//! The binary of an `fx_2_0` effect.
//!
//! It has three parts: a pool of types, values and names; the parameters and techniques, which point
//! into that; and blocks of data, first those of objects and then those of states.

use nanoshade_bytecode::Chunk;
use nanoshade_ir::Scalar;
use nanoshade_language_ir::effect::*;

/// The bytes of an effect. `code` has those of each of its programs.
pub fn write_effect(effect: &Effect, code: &[Vec<u8>]) -> Vec<u8> {
    const VERSION: u32 = 0xfeff_0901;
    let mut w = Writer { code, ..Writer::default() };
    // The offset 0 is the empty string, and the object 0 is none.
    w.pool.words(&[0]);
    w.objects = 1;
    for (number, Parameter { variable, is_shared, annotations }) in (0..).zip(&effect.parameters) {
        let [ty, value] = w.variable(variable, number);
        w.structure.extend([ty, value, u32::from(*is_shared), annotations.len() as u32]);
        w.annotations(annotations);
    }
    for (technique, group) in (0..).zip(&effect.techniques) {
        w.heading(group);
        (0..).zip(&group.members).for_each(|(pass, states)| w.pass(states, technique, pass));
    }
    let mut file = Chunk::default();
    file.words(&[VERSION, w.pool.end()]);
    file.0.extend(w.pool.0);
    let counts = [effect.parameters.len(), effect.techniques.len()].map(|count| count as u32);
    file.words(&[counts[0], counts[1], w.state_holders, w.objects]);
    file.words(&w.structure);
    file.words(&[w.object_data.len() as u32, w.state_data.len() as u32]);
    let blocks = w.object_data.into_iter().chain(w.state_data.into_iter().rev());
    blocks.for_each(|block| file.0.extend(block.0));
    file.0
}

#[derive(Default)]
struct Writer<'a> {
    code: &'a [Vec<u8>],
    pool: Chunk,
    structure: Vec<u32>,
    objects: u32,
    /// How many shaders, samplers and passes there are.
    state_holders: u32,
    object_data: Vec<Chunk>,
    state_data: Vec<Chunk>,
}

/// Where a state is: its technique or `NONE`, its pass or parameter, and `NONE` or its element.
type Owner = [u32; 3];
const NONE: u32 = !0;

/// Some words, and then the length of `data` and that data, padded to a whole word.
fn block(head: &[u32], data: &[u8]) -> Chunk {
    let mut block = Chunk::default();
    block.words(&[head, &[data.len() as u32]].concat());
    block.0.extend(data);
    block.0.resize(block.0.len().next_multiple_of(4), 0);
    block
}

fn terminated(text: &str) -> Vec<u8> {
    text.bytes().chain([0]).collect()
}

/// Direct3D's numbers for a type and for its class, and the sizes that follow them.
fn codes(ty: &Type) -> (u32, u32, Vec<u32>) {
    let number = |scalar: Scalar| match scalar {
        Scalar::Bool => 1,
        _ if scalar.is_integer() => 2,
        _ => 3,
    };
    match *ty {
        Type::Scalar(scalar) => (number(scalar), 0, vec![1, 1]),
        Type::Vector(scalar, lanes) => (number(scalar), 1, vec![lanes.into(), 1]),
        Type::Matrix(scalar, rows, columns) => {
            (number(scalar), 2, vec![rows.into(), columns.into()])
        }
        Type::Object(object) => (object as u32, 4, Vec::new()),
        Type::Struct(ref fields) => (0, 5, vec![fields.len() as u32]),
    }
}

impl Writer<'_> {
    fn string(&mut self, text: &str) -> u32 {
        let start = self.pool.end();
        self.pool.0.extend(block(&[], &terminated(text)).0);
        start
    }

    /// The record of a type, with those of its fields right after it.
    fn record(&mut self, Declaration { name, semantic, elements, ty }: &Declaration) -> Vec<u32> {
        let [name, semantic] =
            [name, semantic].map(|text| if text.is_empty() { 0 } else { self.string(text) });
        let (number, class, sizes) = codes(ty);
        let mut record = [vec![number, class, name, semantic, *elements], sizes].concat();
        if let Type::Struct(fields) = ty {
            fields.iter().for_each(|field| record.extend(self.record(field)));
        }
        record
    }

    /// A new object, which may have data.
    fn object(&mut self, data: Option<&[u8]>) -> u32 {
        self.object_data.extend(data.map(|data| block(&[self.objects], data)));
        self.objects += 1;
        self.objects - 1
    }

    /// The offsets of a type and a value. MojoShader looks for a struct's value right after its type.
    fn typed(&mut self, declaration: &Declaration, value: &[u32]) -> [u32; 2] {
        let record = self.record(declaration);
        [self.pool.words(&record), self.pool.words(value)]
    }

    fn variable(&mut self, Variable { declaration, contents }: &Variable, number: u32) -> [u32; 2] {
        let code = self.code;
        let value = match contents {
            Contents::Words(words) => words.clone(),
            Contents::Strings(all) => {
                all.iter().map(|text| self.object(Some(&terminated(text)))).collect()
            }
            Contents::Textures(count) => (0..*count).map(|_| self.object(Some(&[]))).collect(),
            Contents::Shaders(all) => {
                self.state_holders += all.len() as u32;
                all.iter().map(|of| self.object(Some(of.map_or(&[], |at| &code[at])))).collect()
            }
            Contents::Samplers(all) => {
                let sampler = |(element, states): (u32, &Vec<State>)| {
                    self.sampler(states, [NONE, number, element])
                };
                (0..).zip(all).flat_map(sampler).collect()
            }
        };
        self.typed(declaration, &value)
    }

    fn sampler(&mut self, states: &[State], owner: Owner) -> Vec<u32> {
        /// The index that fxc gives a state whose stage is only known once a shader is set.
        const ANY_STAGE: u32 = 256;
        self.state_holders += 1;
        let mut value = vec![states.len() as u32];
        for (position, state) in (0..).zip(states) {
            value.extend(self.state(&State { index: ANY_STAGE, ..state.clone() }, owner, position));
        }
        value
    }

    fn annotations(&mut self, all: &[Variable]) {
        for annotation in all {
            let offsets = self.variable(annotation, NONE);
            self.structure.extend(offsets);
        }
    }

    fn heading<T>(&mut self, Group { name, annotations, members }: &Group<T>) {
        let name = self.string(name);
        self.structure.extend([name, annotations.len() as u32, members.len() as u32]);
        self.annotations(annotations);
    }

    fn pass(&mut self, group: &Group<State>, technique: u32, pass: u32) {
        self.state_holders += 1;
        self.heading(group);
        for (position, state) in (0..).zip(&group.members) {
            let words = self.state(state, [technique, pass, NONE], position);
            self.structure.extend(words);
        }
    }

    fn state(&mut self, state: &State, owner: Owner, position: u32) -> [u32; 4] {
        let data = match &state.setting {
            Setting::Words(_) => None,
            Setting::Code(code) => Some((0, self.code[*code].clone())),
            Setting::Parameter(name) => Some((1, terminated(name))),
            Setting::Element(array, code) => {
                // The length of this name counts its padding.
                let mut name = terminated(array);
                name.resize(name.len().next_multiple_of(4), 0);
                Some((2, [block(&[], &name).0, self.code[*code].clone()].concat()))
            }
        };
        let head = |usage| [owner[0], owner[1], owner[2], position, usage];
        self.state_data.extend(data.map(|(usage, data)| block(&head(usage), &data)));
        let value = match (&state.setting, &state.ty) {
            (Setting::Words(words), _) => words.clone(),
            (_, Type::Object(object)) if object.is_sampler() => vec![0],
            (_, Type::Object(object)) => {
                self.state_holders += u32::from(!object.is_texture());
                vec![self.object(None)]
            }
            (_, numbers) => vec![0; codes(numbers).2.iter().product::<u32>() as usize],
        };
        let (name, semantic) = Default::default();
        let declaration = Declaration { name, semantic, elements: 0, ty: state.ty.clone() };
        let [ty, value] = self.typed(&declaration, &value);
        [state.operation, state.index, ty, value]
    }
}
