package io.muster.archive;

import io.muster.api.files.Manifest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;

/** Reads a manifest's parts as one stream, and gets each part only when it is reached. */
final class PartStream extends InputStream {
    private final Iterator<Manifest.Part> parts;
    private final PartSource source;
    private InputStream current = InputStream.nullInputStream();

    PartStream(Manifest manifest, PartSource source) {
        this.parts = manifest.parts().iterator();
        this.source = source;
    }

    @Override
    public int read() throws IOException {
        return unread().read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        return unread().read(bytes, offset, length);
    }

    private InputStream unread() throws IOException {
        while (current.available() == 0 && parts.hasNext()) {
            current = new ByteArrayInputStream(source.get(parts.next()));
        }
        return current;
    }
}
