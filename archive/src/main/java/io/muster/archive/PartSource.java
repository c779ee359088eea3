package io.muster.archive;

import io.muster.api.files.Digests;
import io.muster.api.files.Manifest;
import java.io.IOException;

/** Gives the parts of stored folders. Whatever has come over the network must pass {@link #verified}. */
public interface PartSource {
    byte[] get(Manifest.Part part) throws IOException;

    static byte[] verified(Manifest.Part part, byte[] content) throws ArchiveException {
        if (!Digests.of(content).equals(part.digest())) {
            throw new ArchiveException("the stored part " + part.digest() + " is damaged");
        }
        return content;
    }

    static Manifest verified(String digest, Manifest manifest) throws ArchiveException {
        if (!manifest.digest().equals(digest)) {
            throw new ArchiveException("the stored manifest " + digest + " is damaged");
        }
        return manifest;
    }
}
