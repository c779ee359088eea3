package io.muster.api.files;

import java.util.List;

/** The digests of at most {@link Manifest#MAX_PARTS} parts. */
public record DigestList(List<String> digests) {}
