"""The mock server, also in the documented shapes of Anthropic, Gemini and Ollama."""

from mock_server import Chat, MockServer


class MockProviders(MockServer):
    """A Chat's body is what came over the wire, with its conversation added as OpenAI's `messages`."""

    def __init__(self, pairs):
        super().__init__(pairs)
        self.root = self.url.removesuffix("/v1")
        self.paths = []

    def reply(self, path, body, headers):
        self.paths.append(path)
        for route, (conversation, shape) in _ROUTES.items():
            if route in path:
                messages = [{"role": role, "content": text} for role, text in conversation(body) if text]
                return self.chat(Chat(body | {"messages": messages}, headers), shape)
        return super().reply(path, body, headers)


def _joined(parts):
    return parts if isinstance(parts, str) else "".join(part["text"] for part in parts)


def _anthropic_turns(body):
    turns = [(each["role"], _joined(each["content"])) for each in body["messages"]]
    return [("system", _joined(body.get("system", ""))), *turns]


def _anthropic_reply(chat, text, finish):
    thinking = {"type": "thinking", "thinking": "Let me see.", "signature": "s"}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": chat.body["model"],
        "content": [thinking, {"type": "text", "text": text}],
        "stop_reason": {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}[finish],
        "usage": {"input_tokens": chat.tokens, "output_tokens": len(text.split())},
    }


def _gemini_turns(body):
    system = body.get("system_instruction") or body.get("systemInstruction") or {"parts": ""}
    turns = [
        (each["role"].replace("model", "assistant"), _joined(each["parts"])) for each in body["contents"]
    ]
    return [("system", _joined(system["parts"])), *turns]


def _gemini_reply(chat, text, finish):
    read, written = chat.tokens, len(text.split())
    usage = {"promptTokenCount": read, "candidatesTokenCount": written, "totalTokenCount": read + written}
    if finish == "content_filter":
        return {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}, "usageMetadata": usage}
    content = {"role": "model", "parts": [{"text": "Let me see.", "thought": True}, {"text": text}]}
    candidate = {"content": content, "finishReason": {"stop": "STOP", "length": "MAX_TOKENS"}[finish]}
    return {"candidates": [candidate], "usageMetadata": usage}


def _ollama_turns(body):
    return [(each["role"], each["content"]) for each in body["messages"]]


def _ollama_reply(chat, text, finish):
    thoughts = {"thinking": "Let me see."} if chat.body.get("think", True) else {}
    return {
        "model": chat.body["model"],
        "message": {"role": "assistant", "content": text, **thoughts},
        "done": True,
        "done_reason": finish,
        "prompt_eval_count": chat.tokens,
        "eval_count": len(text.split()),
    }


_ROUTES = {
    "/v1/messages": (_anthropic_turns, _anthropic_reply),
    ":generateContent": (_gemini_turns, _gemini_reply),
    "/api/chat": (_ollama_turns, _ollama_reply),
}
