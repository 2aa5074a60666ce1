"""Limits of size, checked before the memory is spent."""

MAX_SERIES = 20_000_000
MAX_CHANNELS = 1_000
MAX_STEPS = 1_000_000
MAX_VALUES = 10**9

MAX_PADDING, FREE_PADDING_VALUES = 50, 20 * 10**6


def check_values(count: float) -> None:
    if count > MAX_VALUES:
        raise ValueError(
            f"It would take {count:,.0f} values, past the limit of {MAX_VALUES:,}. "
            "Split it, or save the values as .npy."
        )


def check_padding(padded: float, present: float, cause: str) -> None:
    """Refuse data that would be nearly all gaps once its series have one length."""
    if padded > max(FREE_PADDING_VALUES, MAX_PADDING * present):
        raise ValueError(
            f"Filled out with gaps it would take {padded:,.0f} values, past the limit of "
            f"{MAX_PADDING} times those it holds. {cause}"
        )
    check_values(padded)
