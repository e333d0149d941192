//! From an ONNX graph to steps. The operators are those of <https://onnx.ai/onnx/operators/>.

use std::collections::HashMap;

use rten_onnx::onnx::{AttributeProto, GraphProto, ModelProto, NodeProto};

use super::constant::Constant;
use super::dense::Dense;
use super::depthwise::Depthwise;
use super::step::{Finish, Operation, Step, Volume, Window};
use super::{NetworkError, unsupported};

pub const OPERATORS: &str = "Add, BatchNormalization, Constant, Conv, DequantizeLinear, Div, Dropout, Flatten, Gemm, \
    GlobalAveragePool, Identity, LeakyRelu, MatMul, Mul, PRelu, Relu, Reshape and Sub";
/// These bound the memory and the time that a file can ask for, well above those of ResNet-100.
const MOST_VALUES: usize = 1 << 29;
const MOST_MULTIPLICATIONS: usize = 1 << 35;
const MOST_OUTPUTS: usize = 4096;

type Result<T> = std::result::Result<T, NetworkError>;

/// The input's size, and the steps.
pub fn compile(onnx: &[u8]) -> Result<(Volume, Vec<Step>)> {
    let graph = ModelProto::parse_buf(onnx).ok().and_then(|model| model.graph).ok_or(NetworkError::NotOnnx)?;
    let GraphProto { node: nodes, initializer, input, output, .. } = graph;
    let mut compiler = Compiler::default();
    for tensor in initializer {
        compiler.constants.insert(tensor.name.clone().unwrap_or_default(), Constant::read(tensor)?);
    }
    // Old exporters list the weights among the inputs, so the picture is the first.
    let picture = input.first().ok_or_else(|| unsupported("it has no input"))?;
    let shape = picture.r#type.as_ref().and_then(|kind| kind.tensor_type.as_ref()?.shape.as_ref());
    let lengths: Vec<_> = shape.iter().flat_map(|shape| &shape.dim).map(|len| len.dim_value.unwrap_or(0)).collect();
    let volume = match lengths[..] {
        [_, channels @ (1 | 3), side @ 16..=512, width] if width == side => {
            Volume { height: side as usize, width: side as usize, channels: channels as usize }
        }
        _ => return Err(unsupported("its input must be N×3×S×S or N×1×S×S, with a fixed S of 16 to 512")),
    };
    compiler.volumes.push(volume);
    compiler.values.insert(picture.name.clone().unwrap_or_default(), Value { number: 0, is_shared: true });
    for name in nodes.iter().flat_map(|node| &node.input) {
        *compiler.readers.entry(name.clone()).or_default() += 1;
    }
    for node in nodes {
        compiler.add(Node(node))?;
    }
    let [result] = &output[..] else { return Err(unsupported("it must have one output, as a face network has")) };
    let result = compiler.value(result.name.as_deref().unwrap_or_default())?;
    Ok((volume, compiler.into_steps(result)?))
}

#[derive(Default)]
struct Compiler {
    constants: HashMap<String, Constant>,
    values: HashMap<String, Value>,
    /// How many nodes read each name.
    readers: HashMap<String, usize>,
    /// Of each value: the input, and then each step's output.
    volumes: Vec<Volume>,
    steps: Vec<Step>,
    multiplications: usize,
}

/// Something that depends on the picture.
#[derive(Clone, Copy)]
struct Value {
    number: usize,
    /// Whether several nodes read it. If so, nothing may be folded into the step that makes it.
    is_shared: bool,
}

struct Node(NodeProto);

impl Node {
    fn input(&self, place: usize) -> &str {
        self.0.input.get(place).map_or("", String::as_str)
    }

    fn attribute(&self, name: &str) -> Option<&AttributeProto> {
        self.0.attribute.iter().find(|attribute| attribute.name.as_deref() == Some(name))
    }

    fn integer(&self, name: &str, default: i64) -> i64 {
        self.attribute(name).and_then(|attribute| attribute.i).unwrap_or(default)
    }

    fn float(&self, name: &str, default: f32) -> f32 {
        self.attribute(name).and_then(|attribute| attribute.f).unwrap_or(default)
    }

    fn lengths<const N: usize>(&self, name: &str, default: usize) -> Result<[usize; N]> {
        let Some(attribute) = self.attribute(name) else { return Ok([default; N]) };
        let lengths: Vec<_> = attribute.ints.iter().map(|&len| len as usize).filter(|&len| len <= 64).collect();
        lengths.try_into().map_err(|_| unsupported(format!("a convolution's {name} must be small, and in two axes")))
    }
}

impl Compiler {
    fn add(&mut self, mut node: Node) -> Result<()> {
        let name = node.0.output.first().cloned().unwrap_or_default();
        let operator = node.0.op_type.clone().unwrap_or_default();
        if let Some(constant) = self.fold(&operator, &mut node)? {
            self.constants.insert(name, constant);
            return Ok(());
        }
        let value = match operator.as_str() {
            "Conv" => self.convolution(&node)?,
            "Gemm" | "MatMul" => self.fully_connected(&node)?,
            "BatchNormalization" => self.normalisation(&node)?,
            "Add" | "Sub" | "Mul" | "Div" => self.arithmetic(&operator, &node)?,
            "PRelu" | "Relu" | "LeakyRelu" => self.activation(&operator, &node)?,
            "GlobalAveragePool" => {
                let source = self.value(node.input(0))?;
                self.push(Operation::Average, source, Volume { height: 1, width: 1, ..self.volumes[source.number] })?
            }
            // A fully connected layer reads the whole of its input, so flattening has nothing to do.
            "Identity" | "Dropout" | "Flatten" => self.value(node.input(0))?,
            "Reshape" if self.constant(node.input(1))?.len() == 2 => self.value(node.input(0))?,
            "Reshape" => return Err(unsupported("Reshape may only flatten")),
            _ => return Err(NetworkError::Operator(operator.chars().take(64).collect())),
        };
        let is_shared = value.is_shared || self.readers.get(&name).is_some_and(|&readers| readers > 1);
        self.values.insert(name, Value { is_shared, ..value });
        Ok(())
    }

    /// The result of a node that does not depend on the picture.
    fn fold(&self, operator: &str, node: &mut Node) -> Result<Option<Constant>> {
        if operator == "Constant" {
            let tensor = node.0.attribute.iter_mut().find_map(|attribute| attribute.t.take());
            return Constant::read(tensor.ok_or_else(|| unsupported("a Constant must hold a tensor"))?).map(Some);
        }
        let first = self.constants.get(node.input(0));
        Ok(match (operator, first) {
            ("Identity", Some(first)) => Some(first.clone()),
            ("Reshape", Some(first)) => {
                Some(first.reshaped(self.constant(node.input(1))?.all().iter().map(|&len| len as usize).collect())?)
            }
            ("DequantizeLinear", Some(levels)) => {
                let scales = self.constant(node.input(1))?;
                let zeros = self.constants.get(node.input(2));
                let block_len = node.integer("block_size", 0) as usize;
                Some(levels.dequantised(scales, zeros, node.integer("axis", 1), block_len)?)
            }
            _ => None,
        })
    }

    fn convolution(&mut self, node: &Node) -> Result<Value> {
        let source = self.value(node.input(0))?;
        let input = self.volumes[source.number];
        let weights = self.constant(node.input(1))?.clone();
        let [outputs @ (1..), channels, height @ (1..), width @ (1..)] = weights.shape[..] else {
            return Err(unsupported("a convolution must be in two axes"));
        };
        let pads: [usize; 4] = node.lengths("pads", 0)?;
        let window = Window { size: [height, width], stride: node.lengths("strides", 1)?, padding: [pads[0], pads[1]] };
        let pads_itself = node.attribute("auto_pad").is_some_and(|mode| mode.s.as_deref() != Some("NOTSET"));
        if pads_itself || node.lengths("dilations", 1)? != [1, 1] {
            return Err(unsupported("a convolution may have neither auto_pad nor dilations"));
        }
        let reach = |axis: usize, len: usize| {
            let is_sound = window.stride[axis] > 0 && pads[axis].max(pads[axis + 2]) < window.size[axis];
            let room = (len + pads[axis] + pads[axis + 2]).checked_sub(window.size[axis]).filter(|_| is_sound);
            room.map(|room| room / window.stride[axis] + 1)
                .ok_or_else(|| unsupported("a kernel does not fit its input"))
        };
        let output = Volume { height: reach(0, input.height)?, width: reach(1, input.width)?, channels: outputs };
        let len = channels * height * width;
        self.count(output, len)?;
        let groups = node.integer("group", 1) as usize;
        let operation = if groups == 1 && channels == input.channels {
            Operation::Dense(Dense::new(window, channels, outputs, |output| {
                weights.part(output * len..(output + 1) * len)
            }))
        } else if channels == 1 && groups == input.channels && groups == outputs {
            Operation::Depthwise(Depthwise::new(window, outputs, &weights.all()))
        } else {
            return Err(unsupported("a convolution must have one group, or one for each channel"));
        };
        let result = self.push(operation, source, output)?;
        self.add_bias(result, node.input(2))
    }

    /// It is a convolution whose kernel covers the whole input.
    fn fully_connected(&mut self, node: &Node) -> Result<Value> {
        let source = self.value(node.input(0))?;
        let input = self.volumes[source.number];
        let weights = self.constant(node.input(1))?.clone();
        let is_plain =
            node.integer("transA", 0) == 0 && node.float("alpha", 1.0) == 1.0 && node.float("beta", 1.0) == 1.0;
        let window = Window { size: [input.height, input.width], stride: [1, 1], padding: [0, 0] };
        let len = input.len();
        let (dense, outputs) = match (&weights.shape[..], node.integer("transB", 0)) {
            (&[outputs @ (1..), inputs], 1) if is_plain && inputs == len => {
                let row = |output: usize| weights.part(output * len..(output + 1) * len);
                (Dense::new(window, input.channels, outputs, row), outputs)
            }
            (&[inputs, outputs @ (1..)], 0) if is_plain && inputs == len => {
                let all = weights.all();
                let column = |output: usize| all[output..].iter().copied().step_by(outputs).collect();
                (Dense::new(window, input.channels, outputs, column), outputs)
            }
            _ => return Err(unsupported("a fully connected layer must read its whole input, unscaled")),
        };
        let result = self.push(Operation::Dense(dense), source, Volume { height: 1, width: 1, channels: outputs })?;
        self.add_bias(result, node.input(2))
    }

    fn add_bias(&mut self, value: Value, name: &str) -> Result<Value> {
        if name.is_empty() {
            return Ok(value);
        }
        let biases = self.per_channel(value, name)?;
        self.scale(value, &vec![1.0; biases.len()], &biases)
    }

    fn normalisation(&mut self, node: &Node) -> Result<Value> {
        let source = self.value(node.input(0))?;
        let mut gains = self.per_channel(source, node.input(1))?;
        let mut biases = self.per_channel(source, node.input(2))?;
        let means = self.per_channel(source, node.input(3))?;
        let variances = self.per_channel(source, node.input(4))?;
        for channel in 0..gains.len() {
            gains[channel] /= (variances[channel] + node.float("epsilon", 1e-5)).sqrt();
            biases[channel] -= gains[channel] * means[channel];
        }
        self.scale(source, &gains, &biases)
    }

    fn arithmetic(&mut self, operator: &str, node: &Node) -> Result<Value> {
        let is_swapped = matches!(operator, "Add" | "Mul") && self.constants.contains_key(node.input(0));
        let source = self.value(node.input(usize::from(is_swapped)))?;
        let operand = node.input(usize::from(!is_swapped));
        let volume = self.volumes[source.number];
        if let Some(other) = self.values.get(operand) {
            if operator != "Add" || self.volumes[other.number] != volume {
                return Err(unsupported("two branches may only be added, and must be of one size"));
            }
            return self.push(Operation::Add(other.number), source, volume);
        }
        let terms = self.per_channel(source, operand)?;
        let ones = vec![1.0; terms.len()];
        let zeros = vec![0.0; terms.len()];
        match operator {
            "Add" => self.scale(source, &ones, &terms),
            "Sub" => self.scale(source, &ones, &Vec::from_iter(terms.iter().map(|term| -term))),
            "Mul" => self.scale(source, &terms, &zeros),
            _ => self.scale(source, &Vec::from_iter(terms.iter().map(|term| term.recip())), &zeros),
        }
    }

    fn activation(&mut self, operator: &str, node: &Node) -> Result<Value> {
        let source = self.value(node.input(0))?;
        let channels = self.volumes[source.number].channels;
        let slopes = match operator {
            "PRelu" => self.per_channel(source, node.input(1))?,
            "LeakyRelu" => vec![node.float("alpha", 0.01); channels],
            _ => vec![0.0; channels],
        };
        let value = self.open_to_folding(source)?;
        self.steps[value.number - 1].finish.slopes = slopes;
        Ok(value)
    }

    fn scale(&mut self, source: Value, gains: &[f32], biases: &[f32]) -> Result<Value> {
        let value = self.open_to_folding(source)?;
        self.steps[value.number - 1].finish.then_scale(gains, biases);
        Ok(value)
    }

    /// The value itself if the step that makes it can take more on, and otherwise a copy.
    fn open_to_folding(&mut self, value: Value) -> Result<Value> {
        if !value.is_shared && self.steps[value.number - 1].finish.is_linear() {
            return Ok(value);
        }
        self.push(Operation::Copy, value, self.volumes[value.number])
    }

    fn push(&mut self, operation: Operation, source: Value, output: Volume) -> Result<Value> {
        self.count(output, 1)?;
        self.steps.push(Step {
            operation,
            finish: Finish::none(output.channels),
            source: source.number,
            input: self.volumes[source.number],
            output,
            last_reader_of: Vec::new(),
        });
        self.volumes.push(output);
        Ok(Value { number: self.steps.len(), is_shared: false })
    }

    fn count(&mut self, output: Volume, multiplications_each: usize) -> Result<()> {
        self.multiplications = self.multiplications.saturating_add(output.len().saturating_mul(multiplications_each));
        let values: usize = self.volumes.iter().map(|volume| volume.len()).sum();
        if self.multiplications > MOST_MULTIPLICATIONS || values + output.len() > MOST_VALUES || self.steps.len() > 4096
        {
            return Err(unsupported("it is too large to run on a processor"));
        }
        Ok(())
    }

    fn into_steps(mut self, result: Value) -> Result<Vec<Step>> {
        let output = self.volumes[result.number];
        if output.pixels() != 1 || !(2..=MOST_OUTPUTS).contains(&output.channels) {
            return Err(unsupported("its output must be one vector of 2 to 4096 values"));
        }
        self.steps.truncate(result.number);
        let mut is_read_later = vec![false; self.volumes.len()];
        for step in self.steps.iter_mut().rev() {
            for source in step.sources() {
                if !is_read_later[source] {
                    step.last_reader_of.push(source);
                }
                is_read_later[source] = true;
            }
        }
        Ok(self.steps)
    }

    /// A constant with one number, or one for each channel, as one for each channel.
    fn per_channel(&self, value: Value, name: &str) -> Result<Vec<f32>> {
        let channels = self.volumes[value.number].channels;
        match self.constant(name)?.all() {
            single if single.len() == 1 => Ok(vec![single[0]; channels]),
            each if each.len() == channels => Ok(each),
            _ => Err(unsupported("a constant must have one value, or one for each channel")),
        }
    }

    fn value(&self, name: &str) -> Result<Value> {
        self.values.get(name).copied().ok_or_else(|| unsupported(format!("{name:.64} does not come from the picture")))
    }

    fn constant(&self, name: &str) -> Result<&Constant> {
        self.constants.get(name).ok_or_else(|| unsupported(format!("{name:.64} must be a constant")))
    }
}
