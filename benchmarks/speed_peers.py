"""5-shot similarity prompting as a competent user would write it without Everglot.

Each peer embeds its pool when it is made, and is then called with the sentences to translate.
"""

import asyncio

from everglot.sdk.settings import DEFAULT_EMBEDDER

SHOTS = 5
_CHROMA_BATCH = 5000
_TRANSFORMERS_BATCH = 8


class Prompts:
    """Chroma and sentence-transformers. A pool that the folder already holds is not embedded again."""

    def __init__(self, pool, source, target, folder):
        import chromadb
        from sentence_transformers import SentenceTransformer

        self._pool, self._source, self._target = pool, source, target
        self._embedder = SentenceTransformer(DEFAULT_EMBEDDER)
        settings = chromadb.Settings(anonymized_telemetry=False)
        client = chromadb.PersistentClient(folder, settings)
        self._collection = client.get_or_create_collection(
            "pool", configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
        )
        for start in range(self._collection.count(), len(pool), _CHROMA_BATCH):
            texts = [text for text, _ in pool[start : start + _CHROMA_BATCH]]
            self._collection.add([str(start + i) for i in range(len(texts))], self._embedder.encode(texts))

    def __call__(self, sentences):
        found = self._collection.query(self._embedder.encode(sentences), n_results=SHOTS, include=[])
        return [self._messages(text, ids) for text, ids in zip(sentences, found["ids"], strict=True)]

    def _messages(self, text, ids):
        task = f"Translate the {self._source} text into {self._target}. Reply with the translation only."
        messages = [{"role": "system", "content": task}]
        for source, target in (self._pool[int(id_)] for id_ in reversed(ids)):
            messages += [self._turn(source), {"role": "assistant", "content": target}]
        return [*messages, self._turn(text)]

    def _turn(self, text):
        return {"role": "user", "content": f"{self._source}: {text}\n{self._target}:"}


def through_litellm(prompts, model, url, concurrency, room=256):
    import litellm

    async def ask_all(chats):
        slots = asyncio.Semaphore(concurrency)

        async def ask(messages):
            async with slots:
                response = await litellm.acompletion(
                    model, messages, api_base=url, temperature=0, max_tokens=room, stop=["\n"]
                )
            return response.choices[0].message.content.strip()

        return await asyncio.gather(*map(ask, chats))

    loop = asyncio.new_event_loop()
    return lambda sentences: loop.run_until_complete(ask_all(prompts(sentences)))


def through_transformers(prompts, name, dtype, room):
    """In batches of like length, each of which ends when all its rows have."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(name, padding_side="left")
    network = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=dtype)
    stops = [tokenizer.eos_token_id, *tokenizer.encode("\n")]

    def translate(sentences):
        texts = tokenizer.apply_chat_template(prompts(sentences), tokenize=False, add_generation_prompt=True)
        order, outputs = sorted(range(len(texts)), key=lambda i: len(sentences[i])), {}
        for start in range(0, len(order), _TRANSFORMERS_BATCH):
            batch = order[start : start + _TRANSFORMERS_BATCH]
            inputs = tokenizer([texts[i] for i in batch], return_tensors="pt", padding=True)
            tokens = network.generate(**inputs, max_new_tokens=room, do_sample=False, eos_token_id=stops)
            written = tokenizer.batch_decode(tokens[:, inputs.input_ids.shape[1] :], skip_special_tokens=True)
            outputs.update(zip(batch, written, strict=True))
        return [outputs[i].strip() for i in range(len(texts))]

    return translate


def through_dspy(pool, source, target, model, url, concurrency):
    """KNNFewShot with labelled demonstrations only, and its queries embedded in one batch beforehand."""
    import dspy
    import numpy as np
    from sentence_transformers import SentenceTransformer

    embedder, vectors = SentenceTransformer(DEFAULT_EMBEDDER), {}

    def embed(texts):
        if new := [text for text in texts if text not in vectors]:
            vectors.update(zip(new, embedder.encode(new, normalize_embeddings=True), strict=True))
        return np.array([vectors[text] for text in texts])

    dspy.configure(lm=dspy.LM(model, api_base=url, temperature=0, cache=False), disable_history=True)
    examples = [dspy.Example(source=text, translation=other).with_inputs("source") for text, other in pool]
    signature = dspy.Signature("source -> translation", f"Translate the {source} text into {target}.")
    program = dspy.KNNFewShot(
        SHOTS,
        examples,
        dspy.Embedder(embed, caching=False),
        max_bootstrapped_demos=0,
        max_labeled_demos=SHOTS,
    ).compile(dspy.Predict(signature))

    def translate(sentences):
        embed([f"source: {text}" for text in sentences])
        asked = [dspy.Example(source=text).with_inputs("source") for text in sentences]
        answers = program.batch(asked, num_threads=concurrency, disable_progress_bar=True)
        return [answer.translation for answer in answers]

    return translate
