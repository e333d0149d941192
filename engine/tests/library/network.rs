//! Networks that are made here, against the operators' definitions written out plainly.

use engine::face::drawn;
use engine::model::features::FaceInput;
use engine::model::training::{self, Portrait};
use engine::model::{Framing, Model, Recipe};
use engine::network::{InputRange, Network, NetworkError};
use rand::RngExt;
use rand::rngs::SmallRng;

use crate::{normal, seeded};

const SIDE: usize = 20;

/// Protocol buffers, with the field numbers of `onnx.proto`.
fn varint(mut value: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 128 {
        bytes.push(value as u8 | 128);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

fn integer(field: usize, value: usize) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn nested(field: usize, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [varint(field << 3 | 2), varint(bytes.as_ref().len()), bytes.as_ref().into()].concat()
}

/// A value in the graph, and what it must come to for the one input. Channels come first, as in ONNX.
#[derive(Clone)]
struct Value {
    name: String,
    side: usize,
    planes: Vec<Vec<f32>>,
}

struct Graph {
    bytes: Vec<u8>,
    rng: SmallRng,
}

impl Graph {
    /// Returns its name and its values.
    fn constant(&mut self, shape: &[usize], draw: fn(&mut SmallRng) -> f32) -> (String, Vec<f32>) {
        let name = format!("c{}", self.bytes.len());
        let values: Vec<_> = (0..shape.iter().product()).map(|_| draw(&mut self.rng)).collect();
        let lengths: Vec<_> = shape.iter().flat_map(|&len| integer(1, len)).collect();
        let raw: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.bytes.extend(nested(5, [lengths, integer(2, 1), nested(8, &name), nested(9, raw)].concat()));
        (name, values)
    }

    /// Returns its output's name. An attribute with one number is an integer, and otherwise a list.
    fn node(&mut self, operator: &str, inputs: &[&str], attributes: &[(&str, &[usize])]) -> String {
        let name = format!("v{}", self.bytes.len());
        let mut node: Vec<_> = inputs.iter().flat_map(|input| nested(1, input)).collect();
        node.extend([nested(2, &name), nested(4, operator)].concat());
        for (attribute, numbers) in attributes {
            let field = if numbers.len() == 1 { 3 } else { 8 };
            let numbers = numbers.iter().flat_map(|&number| integer(field, number)).collect();
            node.extend(nested(5, [nested(1, attribute), numbers].concat()));
        }
        self.bytes.extend(nested(1, node));
        name
    }

    /// `outputs` is `None` for one kernel on each channel.
    fn convolution(&mut self, input: &Value, outputs: Option<usize>, size: usize, stride: usize) -> Value {
        let channels = input.planes.len();
        let depth = if outputs.is_some() { channels } else { 1 };
        let count = outputs.unwrap_or(channels);
        let pad = size / 2;
        let (weights_name, weights) = self.constant(&[count, depth, size, size], |rng| 0.3 * normal(rng));
        let (biases_name, biases) = self.constant(&[count], normal);
        let side = (input.side + 2 * pad - size) / stride + 1;
        let at = |output: usize, place: usize| {
            let mut sum = biases[output];
            for (tap, weight) in weights[output * depth * size * size..][..depth * size * size].iter().enumerate() {
                let y = (place / side * stride + tap / size % size).wrapping_sub(pad);
                let x = (place % side * stride + tap % size).wrapping_sub(pad);
                if x < input.side && y < input.side {
                    let channel = if outputs.is_some() { tap / (size * size) } else { output };
                    sum += weight * input.planes[channel][y * input.side + x];
                }
            }
            sum
        };
        let planes = (0..count).map(|output| (0..side * side).map(|place| at(output, place)).collect()).collect();
        let attributes = [("pads", &[pad; 4][..]), ("strides", &[stride; 2]), ("group", &[channels / depth])];
        Value { name: self.node("Conv", &[&input.name, &weights_name, &biases_name], &attributes), side, planes }
    }

    fn normalise_and_activate(&mut self, input: &Value) -> Value {
        let channels = [input.planes.len()];
        let [gain, bias, mean, slope] = [(); 4].map(|()| self.constant(&channels, normal));
        let variance = self.constant(&channels, |rng| rng.random_range(0.5..2.0));
        let normalised = self.node("BatchNormalization", &[&input.name, &gain.0, &bias.0, &mean.0, &variance.0], &[]);
        let mut planes = input.planes.clone();
        for (c, plane) in planes.iter_mut().enumerate() {
            for value in plane {
                *value = gain.1[c] * (*value - mean.1[c]) / (variance.1[c] + 1e-5).sqrt() + bias.1[c];
                *value *= if *value < 0.0 { slope.1[c] } else { 1.0 };
            }
        }
        Value { name: self.node("PRelu", &[&normalised, &slope.0], &[]), planes, ..*input }
    }

    fn add(&mut self, first: &Value, second: &Value) -> Value {
        let sum = |(a, b): (&Vec<f32>, &Vec<f32>)| a.iter().zip(b).map(|(a, b)| a + b).collect();
        let planes = first.planes.iter().zip(&second.planes).map(sum).collect();
        Value { name: self.node("Add", &[&first.name, &second.name], &[]), planes, ..*first }
    }

    fn fully_connected(&mut self, input: &Value, outputs: usize) -> Value {
        let flat = input.planes.concat();
        let (name, weights) = self.constant(&[outputs, flat.len()], normal);
        let planes =
            weights.chunks(flat.len()).map(|row| vec![row.iter().zip(&flat).map(|(a, b)| a * b).sum()]).collect();
        let flattened = self.node("Flatten", &[&input.name], &[]);
        Value { name: self.node("Gemm", &[&flattened, &name], &[("transB", &[1])]), side: 1, planes }
    }

    fn into_file(self, output: &str) -> Vec<u8> {
        let shape: Vec<_> = [1, 3, SIDE, SIDE].iter().flat_map(|&len| nested(1, integer(1, len))).collect();
        let input = [nested(1, "picture"), nested(2, nested(1, nested(2, shape)))].concat();
        [integer(1, 8), nested(7, [self.bytes, nested(11, input), nested(12, nested(1, output))].concat())].concat()
    }
}

/// A small MobileNet with a residual branch: its file, an input, and the output for it.
fn example(mut rng: SmallRng) -> (Vec<u8>, Vec<f32>, Vec<f32>) {
    let levels: Vec<f32> = (0..SIDE * SIDE).map(|_| rng.random_range(0.0..255.0)).collect();
    let [narrow, wide, stride] = [rng.random_range(1..20), rng.random_range(1..40), rng.random_range(1..3)];
    let mut graph = Graph { bytes: Vec::new(), rng };
    let picture = Value { name: "picture".into(), side: SIDE, planes: vec![levels.clone(); 3] };
    let first = graph.convolution(&picture, Some(narrow), 3, stride);
    let first = graph.normalise_and_activate(&first);
    let depthwise = graph.convolution(&first, None, 3, 2);
    let pointwise = graph.convolution(&depthwise, Some(wide), 1, 1);
    let branch = graph.normalise_and_activate(&pointwise);
    let joined = graph.add(&pointwise, &branch);
    let output = graph.fully_connected(&joined, 24);
    (graph.into_file(&output.name), levels, output.planes.concat())
}

#[test]
fn the_output_is_what_the_operators_define() {
    for rng in seeded(20) {
        let (file, levels, expected) = example(rng);
        let output = Network::from_onnx(file, InputRange::BYTES).unwrap().run(&levels);
        let error: f32 = output.iter().zip(&expected).map(|(a, b)| (a - b).powi(2)).sum();
        assert!(
            output.len() == 24 && error < 1e-5 * engine::subspace::dot(&expected, &expected),
            "{output:?} {expected:?}"
        );
    }
}

#[test]
fn other_files_and_operators_are_refused_with_the_cause() {
    let load = |file| Network::from_onnx(file, InputRange::BYTES).unwrap_err();
    let mut graph = Graph { bytes: Vec::new(), rng: seeded(1).next().unwrap() };
    let output = graph.node("Softmax", &["picture"], &[]);
    assert_eq!(load(graph.into_file(&output)), NetworkError::Operator("Softmax".into()));
    assert_eq!(load(b"a picture".into()), NetworkError::NotOnnx);
}

#[test]
fn a_mutated_network_is_refused_or_runs() {
    let (sound, levels, _) = example(seeded(1).next().unwrap());
    let names = memchr::memmem::find_iter(&sound, b"\x0a").collect::<Vec<_>>();
    let mut accepted = 0;
    for mut rng in seeded(500) {
        let mut file = sound.clone();
        // The structure is near the names.
        let place = names[rng.random_range(0..names.len())] + rng.random_range(0..24);
        file[place.min(sound.len() - 1)] = [rng.random(), 0, 1, 0x7f][rng.random_range(0..4)];
        if let Ok(network) = Network::from_onnx(file, InputRange::BYTES)
            && network.side() == SIDE
        {
            assert!(network.run(&levels).iter().all(|value| value.is_finite()));
            accepted += 1;
        }
    }
    assert!((1..500).contains(&accepted));
}

#[test]
fn eigenfaces_on_a_network_come_back_whole_from_their_file() {
    let network = Network::from_onnx(example(seeded(1).next().unwrap()).0, InputRange::BYTES).unwrap();
    let built_in = Model::built_in();
    let seen =
        [1, 2, 3, 4].map(|person| built_in.observe(&drawn::portrait(person, 1).to_png(), Framing::default()).unwrap());
    let faces = seen.each_ref().map(|seen| (&seen.picture().pixels, seen.dominant().face().unwrap().shape()));
    let portraits = [0, 1, 2, 3].map(|n| Portrait::fitted(&n.to_string(), "", faces[n].0, faces[n].1));
    let model = training::train(&Recipe::textbook().on_network(network.into()), built_in.finder(), &portraits, &())
        .unwrap()
        .model;
    let read = Model::from_bytes(&model.to_bytes()).unwrap();
    let embed = |model: &Model, n: usize| model.embed(FaceInput::Fitted(faces[n].0, faces[n].1));
    assert_eq!((read.id(), embed(&read, 0)), (model.id(), embed(&model, 0)));
    assert_ne!(embed(&read, 0).coefficients, embed(&read, 1).coefficients);
}
