//! A name for each number that a run depends on.

use super::*;
use std::fmt;
use std::hash::{Hash, Hasher};

/// One number that a run depends on. It is written as a name and some numbers: `storage(0,1,0,12)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Input {
    /// How many invocations run, if not all of a workgroup.
    Invocations,
    /// How many words a storage buffer has.
    Words(BufferId),
    /// One word of a buffer.
    Word(BufferId, u32),
    /// What a wire carries into the stage.
    #[allow(missing_docs)]
    Wire { invocation: u32, vertex: u32, wire: Wire },
    /// The specialisation constant with an id.
    Constant(u32),
    /// One component that an image gives, by a hash of what it is asked.
    Texture(u32),
}

impl Input {
    /// What an image gives for some integers and floats.
    pub fn texture(question: &[u32], floats: &[u32]) -> Self {
        let mut hasher = rustc_hash::FxHasher::default();
        let floats =
            floats.iter().map(|&bits| if f32::from_bits(bits).is_nan() { u32::MAX } else { bits });
        question.iter().copied().chain(floats).for_each(|word| word.hash(&mut hasher));
        Self::Texture(hasher.finish() as u32)
    }

    /// Reads what `Display` writes.
    pub fn from_text(text: &str) -> Option<Self> {
        let (name, numbers) = text.strip_suffix(')')?.split_once('(')?;
        let numbers: Vec<u32> = numbers
            .split_terminator(',')
            .map(|number| number.parse().ok())
            .collect::<Option<_>>()?;
        let (storage, uniform) = (
            |set, binding| BufferKind::Storage(Binding { set, binding }),
            |set, binding| BufferKind::Uniform(Binding { set, binding }),
        );
        Some(match (name, &numbers[..]) {
            ("invocations", []) => Self::Invocations,
            ("words", &[set, binding, index]) => Self::Words((storage(set, binding), index)),
            ("storage", &[set, binding, index, word]) => {
                Self::Word((storage(set, binding), index), word)
            }
            ("uniform", &[set, binding, index, word]) => {
                Self::Word((uniform(set, binding), index), word)
            }
            ("push", &[word]) => Self::Word((BufferKind::PushConstants, 0), word),
            ("record", &[word]) => Self::Word((BufferKind::ShaderRecord, 0), word),
            ("constant", &[id]) => Self::Constant(id),
            ("texture", &[hash]) => Self::Texture(hash),
            ("location", &[invocation, vertex, location, component]) => Self::Wire {
                invocation,
                vertex,
                wire: Wire::Location { location, component, index: 0 },
            },
            (_, &[invocation, vertex, at]) => {
                let distance =
                    DistanceKind::from_keyword(name).map(|kind| Wire::Distance(kind, at));
                Self::Wire {
                    invocation,
                    vertex,
                    wire: distance.or(
                        BuiltIn::from_keyword(name).map(|built_in| Wire::BuiltIn(built_in, at))
                    )?,
                }
            }
            _ => return None,
        })
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = |(kind, index): BufferId| match kind {
            BufferKind::Storage(Binding { set, binding }) => {
                ("storage", format!("{set},{binding},{index}"))
            }
            BufferKind::Uniform(Binding { set, binding }) => {
                ("uniform", format!("{set},{binding},{index}"))
            }
            BufferKind::PushConstants => ("push", String::new()),
            BufferKind::ShaderRecord => ("record", String::new()),
        };
        match *self {
            Self::Invocations => f.write_str("invocations()"),
            Self::Words(id) => write!(f, "words({})", bound(id).1),
            Self::Word(id @ (BufferKind::PushConstants | BufferKind::ShaderRecord, _), word) => {
                write!(f, "{}({word})", bound(id).0)
            }
            Self::Word(id, word) => write!(f, "{}({},{word})", bound(id).0, bound(id).1),
            Self::Constant(id) => write!(f, "constant({id})"),
            Self::Texture(hash) => write!(f, "texture({hash})"),
            Self::Wire { invocation, vertex, wire } => match wire {
                Wire::Location { location, component, .. } => {
                    write!(f, "location({invocation},{vertex},{location},{component})")
                }
                Wire::BuiltIn(built_in, at) => {
                    write!(f, "{}({invocation},{vertex},{at})", built_in.keyword())
                }
                Wire::Distance(kind, at) => {
                    write!(f, "{}({invocation},{vertex},{at})", kind.keyword())
                }
            },
        }
    }
}
