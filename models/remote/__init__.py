"""Models behind a server or an API, reached through LiteLLM."""

import logging
import warnings

import litellm

litellm.suppress_debug_info = True
litellm.disable_hf_tokenizer_download = True
# Their warnings repeat each failure with a traceback, and quote what the server said, which may be a key.
for _name in ("LiteLLM", "LiteLLM Router"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)
# A call that is cancelled while LiteLLM prepares it leaves one of its coroutines behind.
warnings.filterwarnings("ignore", r"coroutine '.*completion\w*' was never awaited", RuntimeWarning)
