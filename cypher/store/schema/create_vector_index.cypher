CREATE VECTOR INDEX graphmem_vectors_<slot> IF NOT EXISTS FOR (n:Item) ON n.embedding_<slot> WITH [<filters>]
OPTIONS {indexConfig: {
  `vector.dimensions`: <dimensions>, `vector.similarity_function`: 'cosine', `vector.quantization.type`: 'none'
}}
