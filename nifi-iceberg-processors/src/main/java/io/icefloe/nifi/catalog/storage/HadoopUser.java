package io.icefloe.nifi.catalog.storage;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.icefloe.nifi.error.Fault;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.PrivilegedExceptionAction;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.nifi.hadoop.SecurityUtil;
import org.apache.nifi.security.krb.KerberosUser;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Hadoop user that one catalog service makes all of its calls as. */
public abstract class HadoopUser implements AutoCloseable {

  /**
   * A user for Hadoop's simple authentication, in which servers trust the given name. It leaves
   * Hadoop's static security settings alone.
   */
  public static HadoopUser simple(String name) {
    return new Simple(UserGroupInformation.createRemoteUser(name));
  }

  /** A principal that logs in at its first use and stays logged in until closed. */
  public static HadoopUser kerberos(Supplier<KerberosUser> users, Configuration conf) {
    return new Kerberos(users, conf);
  }

  private HadoopUser() {}

  public abstract UserGroupInformation user();

  @Override
  public void close() {}

  /** Runs {@code action} as this user, on the calling thread. */
  public final <T> T act(PrivilegedExceptionAction<T> action) throws IOException {
    try {
      return user().doAs(action);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted");
    }
  }

  private static final class Simple extends HadoopUser {
    private final UserGroupInformation user;

    Simple(UserGroupInformation user) {
      this.user = user;
    }

    @Override
    public UserGroupInformation user() {
      return user;
    }
  }

  private static final class Kerberos extends HadoopUser {
    private static final Logger LOG = LoggerFactory.getLogger(HadoopUser.class);

    private final Supplier<KerberosUser> users;
    private final Configuration conf;
    private final ScheduledExecutorService renewer =
        Executors.newSingleThreadScheduledExecutor(
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("iceberg-kerberos").build());
    private @Nullable KerberosUser login;
    private @Nullable UserGroupInformation user;

    Kerberos(Supplier<KerberosUser> users, Configuration conf) {
      this.users = users;
      this.conf = conf;
    }

    @Override
    public synchronized UserGroupInformation user() {
      if (renewer.isShutdown()) {
        throw DoAsFileIO.disabled();
      }
      if (login == null) {
        login = users.get();
      }
      try {
        if (user == null) {
          user = SecurityUtil.getUgiForKerberosUser(conf, login);
          // An open stream calls the NameNode without going through this method, so the ticket must
          // also be renewed in the background.
          keepRenewing();
        } else if (login.isLoggedIn()) {
          login.checkTGTAndRelogin();
        } else {
          login.login();
        }
        return user;
      } catch (IOException | RuntimeException e) {
        throw loginFailed(login.getPrincipal(), e);
      }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task handles its own failures.
    private void keepRenewing() {
      renewer.scheduleWithFixedDelay(this::renew, 1, 1, TimeUnit.SECONDS);
    }

    /**
     * Renews the ticket if the user is logged in. After a failed login it leaves the next try to
     * {@link #user}, because trying every second could get the account locked.
     */
    private synchronized void renew() {
      try {
        if (login != null && login.isLoggedIn()) {
          login.checkTGTAndRelogin();
        }
      } catch (RuntimeException e) {
        LOG.warn("Could not renew the Kerberos ticket", e);
      }
    }

    /**
     * The fault is always temporary, because a failed login is a problem of the service and not of
     * any FlowFile.
     */
    private static Fault loginFailed(String principal, Exception e) {
      Throwable root = Throwables.getRootCause(e);
      return Fault.temporary(
          "the Kerberos login of "
              + principal
              + " failed ("
              + Fault.describe(root)
              + "). Check the principal and its keytab or password in the Kerberos User Service,"
              + " and that the KDC named in NiFi's krb5.conf is up.",
          e);
    }

    @Override
    public synchronized void close() {
      renewer.shutdownNow();
      if (login != null && login.isLoggedIn()) {
        login.logout();
      }
    }
  }
}
