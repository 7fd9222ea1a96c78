import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** Copies a PEM bundle (first argument) into a Java trust store (second argument). */
class TrustStore {
    public static void main(String[] paths) throws Exception {
        var store = KeyStore.getInstance("JKS");
        store.load(null, null);
        try (var pem = new FileInputStream(paths[0]); var out = new FileOutputStream(paths[1])) {
            for (var authority : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                store.setCertificateEntry("authority-" + store.size(), authority);
            }
            store.store(out, new char[0]);
        }
    }
}
