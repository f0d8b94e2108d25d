//! Reads tensors from a safetensors file one at a time, so that the whole file is never in memory.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use safetensors::tensor::{Metadata, TensorInfo};

use super::config::{Architecture, Config};
use super::{Loading, damaged};
use crate::ml::encoder::runtime::transformer::{Affine, LayerWeights, Matrix};

/// What a task's model puts before the names of its encoder's tensors.
const PREFIXES: [&str; 4] = ["bert.", "distilbert.", "roberta.", "deberta."];
/// A layer's parts in BERT, in DistilBERT and in DeBERTa.
const PARTS: [[&str; 3]; 8] = [
    ["attention.self.query", "attention.q_lin", "attention.self.query_proj"],
    ["attention.self.key", "attention.k_lin", "attention.self.key_proj"],
    ["attention.self.value", "attention.v_lin", "attention.self.value_proj"],
    ["attention.output.dense", "attention.out_lin", "attention.output.dense"],
    ["attention.output.LayerNorm", "sa_layer_norm", "attention.output.LayerNorm"],
    ["intermediate.dense", "ffn.lin1", "intermediate.dense"],
    ["output.dense", "ffn.lin2", "output.dense"],
    ["output.LayerNorm", "output_layer_norm", "output.LayerNorm"],
];

pub struct Weights {
    file: File,
    /// Where the tensors' offsets count from.
    start: u64,
    tensors: HashMap<String, TensorInfo>,
}

impl Weights {
    pub fn open(path: &Path) -> Loading<Self> {
        Self::read_header(path).map_err(|error| damaged(&path.display().to_string(), error))
    }

    fn read_header(path: &Path) -> io::Result<Self> {
        let (mut file, mut length) = (File::open(path)?, [0; 8]);
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        let header: Metadata = serde_json::from_reader(io::BufReader::new((&file).take(length)))?;
        let start = length.saturating_add(8);
        if start.saturating_add(header.data_len() as u64) != file.metadata()?.len() {
            return Err(io::Error::other("its length is not what its header says"));
        }
        let plain = |name: &str| {
            let name = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
            name.replace("transformer.layer", "encoder.layer")
                .replace(".gamma", ".weight")
                .replace(".beta", ".bias")
        };
        let tensors =
            header.tensors().into_iter().map(|(name, info)| (plain(&name), info.clone())).collect();
        Ok(Self { file, start, tensors })
    }

    pub fn has(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    /// In the precision of the file. A table of embeddings may have more rows than `shape` says.
    pub fn stored(&self, name: &str, shape: &[usize]) -> Loading<Tensor> {
        let info = self.tensors.get(name).ok_or(format!("its weights lack {name}"))?;
        let is_longer_table = name.contains("_embeddings")
            && matches!(info.shape[..], [rows, width] if rows >= shape[0] && width == shape[1]);
        if info.shape != shape && !is_longer_table {
            return Err(format!("its {name} has the shape {:?}, and not {shape:?}", info.shape));
        }
        let (start, end) = info.data_offsets;
        let mut bytes = vec![0; end - start];
        self.file
            .read_exact_at(&mut bytes, self.start + start as u64)
            .map_err(|error| damaged(name, error))?;
        DType::try_from(info.dtype)
            .and_then(|dtype| Tensor::from_raw_buffer(&bytes, dtype, &info.shape, &Device::Cpu))
            .map_err(|error| damaged(name, error))
    }

    fn float(&self, name: &str, shape: &[usize], device: &Device) -> Loading<Tensor> {
        let converted = self
            .stored(name, shape)?
            .to_dtype(DType::F32)
            .and_then(|tensor| tensor.to_device(device));
        converted.map_err(|error| damaged(name, error))
    }

    pub fn table(&self, name: &str, shape: [usize; 2]) -> Loading<Matrix> {
        Matrix::of(&self.float(name, &shape, &Device::Cpu)?).map_err(|error| damaged(name, error))
    }

    pub fn affine(&self, name: &str, shape: &[usize], device: &Device) -> Loading<Affine> {
        Ok(Affine {
            weight: self.float(&format!("{name}.weight"), shape, device)?,
            bias: self.float(&format!("{name}.bias"), &shape[..1], device)?,
        })
    }

    pub fn layer(&self, number: usize, config: &Config, device: &Device) -> Loading<LayerWeights> {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let square = [width, width];
        let shapes: [&[usize]; 8] = [
            &square,
            &square,
            &square,
            &square,
            &[width],
            &[inner, width],
            &[width, inner],
            &[width],
        ];
        let column = match config.model_type {
            Architecture::Bert | Architecture::Roberta => 0,
            Architecture::DistilBert => 1,
            Architecture::Deberta => 2,
        };
        let mut parts = Vec::new();
        for (names, shape) in PARTS.into_iter().zip(shapes) {
            parts.push(self.affine(
                &format!("encoder.layer.{number}.{}", names[column]),
                shape,
                device,
            )?);
        }
        Ok(std::array::from_fn(|part| parts[part].clone()))
    }
}
